#include "svm/points.hpp"

#include <algorithm>

#include "runtime/parallel.hpp"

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

template <class T, class From>
void keep(std::span<const Row<From>> source, double factor, typename Points<T>::Chunk& chunk, Row<T>* rows) {
  std::size_t total = 0;
  for (const Row<From>& row : source) total += row.size;
  const bool sparse = source[0].features != nullptr;
  chunk.values = Buffer<T>(total);
  if (sparse) chunk.features = Buffer<Index>(total);

  T* values = chunk.values.data();
  Index* features = chunk.features.data();
  for (const Row<From>& row : source) {
    *rows++ = {values, features, row.size, static_cast<T>(row.square * factor * factor)};
    values = std::transform(row.values, row.values + row.size, values,
                            [factor](From value) { return static_cast<T>(value * factor); });
    if (sparse) features = std::copy_n(row.features, row.size, features);
  }
}

// Calls fill(range, chunk, rows) for each chunk of new points.
template <class T, class Fill>
Points<T> build(std::size_t n_rows, std::size_t n_features, double row_size, const Fill& fill) {
  const auto block = static_cast<std::size_t>(std::max(8.0, chunk_values / row_size));
  Points<T> points{n_features, std::vector<Row<T>>(n_rows), {}};
  points.chunks.resize(divide_up(n_rows, block));
  parallel_blocks(n_rows, block, work_per_value * row_size, [&](Range range) {
    fill(range, points.chunks[range.begin / block], points.rows.data() + range.begin);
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
  return build<double>(table.rows, table.features, row_size,
                       [&](Range range, auto& chunk, Row<double>* rows) {
                         const TableRows source(table, range);
                         keep<double>(MappedRows(source.rows(), map).rows(), 1, chunk, rows);
                       });
}

Points<double> map_points(std::span<const Row<double>> source, const RowMap& map) {
  const double row_size = map.sparse() ? mean_size(source) : static_cast<double>(map.n_features());
  return build<double>(
      source.size(), map.n_features(), row_size, [&](Range range, auto& chunk, Row<double>* rows) {
        keep<double>(MappedRows(source.subspan(range.begin, range.size()), map).rows(), 1, chunk, rows);
      });
}

Points<float> narrow_points(const Points<double>& points, double factor) {
  const std::span source(points.rows);
  return build<float>(source.size(), points.n_features, mean_size(source),
                      [&](Range range, auto& chunk, Row<float>* rows) {
                        keep<float>(source.subspan(range.begin, range.size()), factor, chunk, rows);
                      });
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
  } else {
    copy.values.reserve(rows.size() * table.features);
  }
  for (const std::int64_t row : rows) {
    const auto at = static_cast<std::size_t>(row);
    append_row(copy, TableRows(table, {at, at + 1}).rows()[0]);
  }
  return copy;
}

}  // namespace svm
}  // namespace hanbetsu
