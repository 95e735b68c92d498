#include "svm/points.hpp"

#include <algorithm>
#include <utility>

#include "runtime/dense.hpp"
#include "runtime/parallel.hpp"
#include "runtime/table.hpp"

namespace hanbetsu {

Table OwnedTable::view() const {
  Table table = Table::row_major(values.data(), rows, features);
  if (!row_starts.empty()) {
    table.layout = Table::Layout::sparse;
    table.row_starts = row_starts;
    table.entry_features = entry_features;
    table.entry_values = values;
  }
  return table;
}

namespace svm {
namespace {

// A chunk may pass through scratch memory twice on its way in, so it should sit well inside L2.
constexpr double chunk_values = 8192;
constexpr double work_per_value = 16;
// A copy of rows is written once, so huge pages save it little. In a virtual machine they can cost far more
// than the small pages at hand, which a smaller copy can be made of.
constexpr std::size_t huge_copy_bytes = std::size_t{64} << 20;

Range only(std::int64_t row) { return {static_cast<std::size_t>(row), static_cast<std::size_t>(row) + 1}; }

template <class T>
Points<T> room_for(std::size_t n_rows, std::size_t n_features, bool dense) {
  return {n_features, std::vector<Row<T>>(n_rows), Buffer<T>(dense ? n_rows * n_features : 0), {}};
}

std::size_t chunk_rows(double row_size) {
  return static_cast<std::size_t>(std::max(1.0, chunk_values / row_size));
}

// Calls body(rows, the chunk's number). Threads that first touch one huge page together wait for each other,
// so each takes a long run of chunks.
template <class Body>
void for_each_chunk(std::size_t n_rows, double row_size, const Body& body) {
  const std::size_t block = chunk_rows(row_size);
  const std::size_t run = std::clamp<std::size_t>(n_rows / block / 4, 1, 256) * block;
  parallel_blocks(n_rows, run, work_per_value * row_size, [&](Range task) {
    for (std::size_t first = task.begin; first < task.end; first += block)
      body(Range{first, std::min(task.end, first + block)}, first / block);
  });
}

// Copies the values of sparse rows, times `factor`, to a chunk of their own.
template <class T>
void keep_values(std::span<const Row<double>> source, double factor, Buffer<T>& values, Row<T>* rows) {
  values = Buffer<T>(total_size(source));
  T* next = values.data();
  for (std::size_t i = 0; i < source.size(); next += source[i++].size)
    rows[i] = scaled_row(source[i], factor, next);
}

void keep_mapped(std::span<const Row<double>> source, const RowMap& map, Points<double>& points,
                 std::size_t first, std::size_t chunk) {
  if (!map.sparse()) {
    for (const Row<double>& row : source) {
      points.rows[first] = map.apply(row, &points.dense[first * points.n_features], nullptr);
      ++first;
    }
    return;
  }
  const MappedRows mapped(source, map);
  auto& [values, features] = points.chunks[chunk];
  keep_values(mapped.rows(), 1, values, &points.rows[first]);
  features = Buffer<Index>(values.size());
  Index* next = features.data();
  for (Row<double>& row : std::span(points.rows).subspan(first, source.size()))
    next = std::copy_n(std::exchange(row.features, next), row.size, next);
}

// Calls produce(range, use) for each chunk of rows, which must call use(the rows before mapping).
template <class Produce>
Points<double> build(std::size_t n_rows, const RowMap& map, double row_size, const Produce& produce) {
  Points<double> points = room_for<double>(n_rows, map.n_features(), !map.sparse());
  points.chunks.resize(map.sparse() ? divide_up(n_rows, chunk_rows(row_size)) : 0);
  for_each_chunk(n_rows, row_size, [&](Range range, std::size_t chunk) {
    produce(range,
            [&](std::span<const Row<double>> rows) { keep_mapped(rows, map, points, range.begin, chunk); });
  });
  return points;
}

}  // namespace

double choose_storage(const Table& table, RowMap& map) {
  std::vector<std::int64_t> spread(storage_sample_rows(table.rows, table.features));
  for (std::size_t i = 0; i < spread.size(); ++i)
    spread[i] = static_cast<std::int64_t>(i * table.rows / spread.size());
  const OwnedTable sample = copy_rows(table, spread);
  return map.choose_storage(TableRows(sample.view(), {0, sample.rows}).rows());
}

Points<double> read_points(const Table& table, const RowMap& map) {
  const bool sparse = table.layout == Table::Layout::sparse && map.sparse();
  const auto row_size =
      static_cast<double>(sparse ? table.entry_values.size() / (table.rows + 1) + 1 : table.features);
  return build(table.rows, map, row_size,
               [&](Range range, const auto& use) { use(TableRows(table, range).rows()); });
}

Points<double> read_plain(const Table& table) {
  RowMap unchanged(table.features, {}, {});
  choose_storage(table, unchanged);
  if (unchanged.sparse() || table.layout == Table::Layout::sparse) return read_points(table, unchanged);
  const bool in_place = holds_plain_rows(table);
  Points<double> points = room_for<double>(table.rows, table.features, !in_place);
  for_each_chunk(table.rows, static_cast<double>(table.features), [&](Range range, std::size_t) {
    if (in_place) {
      std::ranges::copy(TableRows(table, range).rows(), &points.rows[range.begin]);
      return;
    }
    read_rows(table, range, {0, table.features}, nullptr, &points.dense[range.begin * table.features],
              table.features);
    for (std::size_t i = range.begin; i < range.end; ++i)
      points.rows[i] = {&points.dense[i * table.features], nullptr, static_cast<Index>(table.features), 0};
  });
  return points;
}

Points<double> map_points(std::span<const Row<double>> source, const RowMap& map) {
  const double row_size = map.sparse() ? mean_size(source) : static_cast<double>(map.n_features());
  return build(source.size(), map, row_size,
               [&](Range range, const auto& use) { use(source.subspan(range.begin, range.size())); });
}

Points<double> borrow_points(std::span<const Row<double>> source) {
  Points<double> points{source[0].size, {source.begin(), source.end()}, {}, {}};
  for_each_chunk(source.size(), source[0].size, [&](Range range, std::size_t) {
    for (Row<double>& row : std::span(points.rows).subspan(range.begin, range.size()))
      row.square = dot(row.values, row.values, row.size);
  });
  return points;
}

Points<float> narrow_points(const Points<double>& points, double factor) {
  const std::span source(points.rows);
  const bool dense = points.chunks.empty();
  const double row_size = mean_size(source);
  Points<float> narrow = room_for<float>(source.size(), points.n_features, dense);
  narrow.chunks.resize(dense ? 0 : divide_up(source.size(), chunk_rows(row_size)));
  for_each_chunk(source.size(), row_size, [&](Range range, std::size_t chunk) {
    if (!dense)
      keep_values(source.subspan(range.begin, range.size()), factor, narrow.chunks[chunk].values,
                  &narrow.rows[range.begin]);
    for (std::size_t i = range.begin; dense && i < range.end; ++i)
      narrow.rows[i] = scaled_row(source[i], factor, &narrow.dense[i * points.n_features]);
  });
  return narrow;
}

void append_row(OwnedTable& table, const Row<double>& row) {
  ++table.rows;
  table.values.insert(table.values.end(), row.values, row.values + row.size);
  if (table.row_starts.empty()) return;
  table.entry_features.insert(table.entry_features.end(), row.features, row.features + row.size);
  table.row_starts.push_back(static_cast<std::int64_t>(table.values.size()));
}

OwnedTable copy_rows(const Table& table, std::span<const std::int64_t> rows) {
  OwnedTable copy{0, table.features};
  if (table.layout == Table::Layout::sparse) {
    copy.row_starts = {0};
    for (const std::int64_t row : rows) append_row(copy, TableRows(table, only(row)).rows()[0]);
    return copy;
  }
  copy.rows = rows.size();
  copy.values.reserve(rows.size() * table.features);
  const std::span room = std::as_writable_bytes(std::span(copy.values.data(), copy.values.capacity()));
  if (room.size() >= huge_copy_bytes) prefer_huge_pages(room.data(), room.size());
  touch_pages(room);
  copy.values.resize(rows.size() * table.features);
  parallel_blocks(rows.size(), 16, work_per_value * static_cast<double>(table.features), [&](Range block) {
    for (std::size_t i = block.begin; i < block.end; ++i) {
      read_rows(table, only(rows[i]), {0, table.features}, nullptr, &copy.values[i * table.features],
                table.features);
    }
  });
  return copy;
}

}  // namespace svm
}  // namespace hanbetsu
