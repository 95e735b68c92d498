#include "svm/points.hpp"

#include <algorithm>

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

// A chunk passes through scratch memory twice on its way in, so it should sit well inside L2.
constexpr double chunk_values = 8192;
constexpr double work_per_value = 16;
constexpr std::size_t sample_rows = 32;

Range only(std::int64_t row) { return {static_cast<std::size_t>(row), static_cast<std::size_t>(row) + 1}; }

// Copies rows, times `factor`, to their place among the points.
template <class T>
void keep(std::span<const Row<double>> source, double factor, Points<T>& points, std::size_t first,
          std::size_t chunk) {
  const bool sparse = source[0].features != nullptr;
  T* values = nullptr;
  Index* features = nullptr;
  if (sparse) {
    std::size_t total = 0;
    for (const Row<double>& row : source) total += row.size;
    points.chunks[chunk] = {Buffer<T>(total), Buffer<Index>(total)};
    values = points.chunks[chunk].values.data();
    features = points.chunks[chunk].features.data();
  } else {
    values = points.dense.data() + first * points.n_features;
  }
  for (const Row<double>& row : source) {
    points.rows[first++] = {values, features, row.size, static_cast<T>(row.square * factor * factor)};
    values = std::transform(row.values, row.values + row.size, values,
                            [factor](double value) { return static_cast<T>(value * factor); });
    if (sparse) features = std::copy_n(row.features, row.size, features);
  }
}

// Calls produce(range, use) for each chunk of rows, which must call use(the rows, a factor on them).
template <class T, class Produce>
Points<T> build(std::size_t n_rows, std::size_t n_features, bool sparse, double row_size,
                const Produce& produce) {
  const auto block = static_cast<std::size_t>(std::max(1.0, chunk_values / row_size));
  Points<T> points{n_features, std::vector<Row<T>>(n_rows), Buffer<T>(sparse ? 0 : n_rows * n_features), {}};
  points.chunks.resize(sparse ? divide_up(n_rows, block) : 0);
  // Threads that first touch one huge page together wait for each other, so each takes a long run of chunks.
  const std::size_t run = std::clamp<std::size_t>(n_rows / block / 8, 1, 64) * block;
  parallel_blocks(n_rows, run, work_per_value * row_size, [&](Range task) {
    for (std::size_t first = task.begin; first < task.end; first += block) {
      produce(Range{first, std::min(task.end, first + block)},
              [&](std::span<const Row<double>> rows, double factor) {
                keep(rows, factor, points, first, first / block);
              });
    }
  });
  return points;
}

}  // namespace

void choose_storage(const Table& table, RowMap& map) {
  std::vector<std::int64_t> spread(std::min(table.rows, sample_rows));
  for (std::size_t i = 0; i < spread.size(); ++i)
    spread[i] = static_cast<std::int64_t>(i * table.rows / spread.size());
  const OwnedTable sample = copy_rows(table, spread);
  map.choose_storage(TableRows(sample.view(), {0, sample.rows}).rows());
}

Points<double> read_points(const Table& table, const RowMap& map) {
  const bool sparse = table.layout == Table::Layout::sparse && map.sparse();
  const auto row_size =
      static_cast<double>(sparse ? table.entry_values.size() / (table.rows + 1) + 1 : table.features);
  return build<double>(table.rows, table.features, map.sparse(), row_size, [&](Range range, const auto& use) {
    const TableRows source(table, range);
    use(MappedRows(source.rows(), map).rows(), 1);
  });
}

Points<double> map_points(std::span<const Row<double>> source, const RowMap& map) {
  const double row_size = map.sparse() ? mean_size(source) : static_cast<double>(map.n_features());
  return build<double>(source.size(), map.n_features(), map.sparse(), row_size,
                       [&](Range range, const auto& use) {
                         use(MappedRows(source.subspan(range.begin, range.size()), map).rows(), 1);
                       });
}

Points<float> narrow_points(const Points<double>& points, double factor) {
  const std::span source(points.rows);
  return build<float>(
      source.size(), points.n_features, !points.chunks.empty(), mean_size(source),
      [&](Range range, const auto& use) { use(source.subspan(range.begin, range.size()), factor); });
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
  prefer_huge_pages(copy.values.data(), copy.values.capacity() * sizeof(double));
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
