#include "runtime/table.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "runtime/dispatch.hpp"
#include "runtime/element.hpp"
#include "runtime/memory.hpp"
#include "runtime/refuse.hpp"
#include "runtime/table_tiles.hpp"

namespace hanbetsu {
namespace {

// Where a block goes: feature j of row i lands at data[i * row_stride + j * feature_stride].
struct Target {
  double* data;
  std::size_t row_stride;
  std::size_t feature_stride;

  [[nodiscard]] double& at(std::size_t i, std::size_t j) const {
    return data[i * row_stride + j * feature_stride];
  }
};

[[noreturn]] void refuse_value(double value, std::size_t row, std::size_t feature) {
  refuse("X contains ", std::isnan(value) ? "NaN" : "infinity, or a value too large for float64,", " at row ",
         row, ", column ", feature, " (counting from 0). Remove that row, or impute the value.");
}

void refuse_first_fault(Range rows, Range features, Target target) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < features.size(); ++j) {
      if (!std::isfinite(target.at(i, j))) refuse_value(target.at(i, j), rows.begin + i, features.begin + j);
    }
  }
}

SourceBlock rows_of(const Table& table, Range rows, Range features) {
  const std::ptrdiff_t first =
      offset(rows.begin, table.row_stride) + offset(features.begin, table.feature_stride);
  return {table.data,       table.element,       first, rows.size(), features.size(),
          table.row_stride, table.feature_stride};
}

SourceBlock transposed(SourceBlock block) {
  std::swap(block.lines, block.length);
  std::swap(block.line_stride, block.value_stride);
  return block;
}

void read_sparse(const Table& table, Range rows, Range features, const double* centre, Target target) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < features.size(); ++j) target.at(i, j) = 0;
    const Range entries = sparse_row(table, rows.begin + i);
    for (std::size_t position = entries.begin; position < entries.end; ++position) {
      const auto [feature, value] = sparse_entry(table, rows.begin + i, position);
      if (feature >= features.begin && feature < features.end)
        target.at(i, feature - features.begin) += value;
    }
    if (centre == nullptr) continue;
    for (std::size_t j = 0; j < features.size(); ++j) target.at(i, j) -= centre[features.begin + j];
  }
}

// Whether neighbouring rows make one run of memory, with little between them.
bool lies_by_rows(const Table& table) {
  return table.layout == Table::Layout::sparse ||
         (table.layout == Table::Layout::strided && table.feature_stride == 1 &&
          static_cast<std::size_t>(table.row_stride) <= 2 * table.features);
}

bool is_run_of(Element element, const Column& column) {
  return column.element == element && column.stride == 1;
}

const double* from(const double* centre, std::size_t feature) {
  return centre == nullptr ? nullptr : centre + feature;
}

bool copy_separate_columns(const Table& table, Range rows, Range features, const double* centre, double* out,
                           std::size_t stride) {
  const auto copy = tiles<TableTiles>().copy_centring_lines;
  bool finite = true;
  for (std::size_t j = features.begin; j < features.end; ++j, out += stride) {
    const Column& column = table.columns[j];
    const SourceBlock block{column.data, column.element, offset(rows.begin, column.stride), 1, rows.size(),
                            0,           column.stride};
    finite &= copy(block, from(centre, j), out, stride);
  }
  return finite;
}

}  // namespace

Range sparse_row(const Table& table, std::size_t row) {
  const Range entries{static_cast<std::size_t>(table.row_starts[row]),
                      static_cast<std::size_t>(table.row_starts[row + 1])};
  if (entries.begin > entries.end ||
      entries.end > std::min(table.entry_values.size(), table.entry_features.size())) {
    refuse("The sparse matrix is damaged: the entries of row ", row, " lie outside it. Build it again.");
  }
  return entries;
}

void refuse_entry(const Table& table, std::size_t row, SparseEntry entry) {
  if (entry.feature < table.features) refuse_value(entry.value, row, entry.feature);
  refuse("The sparse matrix is damaged: row ", row, " has an entry outside its columns. Build it again.");
}

void read_rows(const Table& table, Range rows, Range features, const double* centre, double* out,
               std::size_t stride) {
  const Target target{out, stride, 1};
  const auto copy = tiles<TableTiles>().copy_centring_values;
  if (table.layout == Table::Layout::sparse) {
    read_sparse(table, rows, features, centre, target);
  } else if (table.layout == Table::Layout::columns) {
    const Scratch<double> columns(rows.size() * features.size());
    copy_separate_columns(table, rows, features, centre, columns.data(), rows.size());
    const Table gathered = Table::column_major(columns.data(), rows.size(), features.size());
    if (!copy(rows_of(gathered, {0, rows.size()}, {0, features.size()}), nullptr, out, stride)) {
      refuse_first_fault(rows, features, target);
    }
  } else if (!copy(rows_of(table, rows, features), from(centre, features.begin), out, stride)) {
    refuse_first_fault(rows, features, target);
  }
}

Column column_at(const Table& table, std::size_t feature) {
  if (table.layout == Table::Layout::columns) return table.columns[feature];
  return {address_of(table.data, table.element, offset(feature, table.feature_stride)), table.element,
          table.rows, table.row_stride};
}

ColumnRuns::ColumnRuns(const Table& table, std::size_t first_row)
    : starts(table.features), in_place(table.features) {
  const bool separate = table.layout == Table::Layout::columns;
  for (std::size_t j = 0; single && j < (separate ? table.features : 1); ++j)
    single = is_run_of(Element::float32, column_at(table, j));
  const Element element = single ? Element::float32 : Element::float64;
  for (std::size_t j = 0; j < table.features; ++j) {
    const Column column = column_at(table, j);
    starts[j] = address_of(column.data, column.element, offset(first_row, column.stride));
    in_place[j] = is_run_of(element, column);
    others += in_place[j] ? 0 : 1;
  }
}

RowsAhead::RowsAhead(const Table& table, Range rows) : runs_(lies_by_rows(table) ? 1 : table.features) {
  rows.end = std::min(rows.end, table.rows);
  if (rows.begin >= rows.end || table.layout == Table::Layout::sparse) return;
  const bool by_rows = lies_by_rows(table);
  for (std::size_t j = 0; j < (by_rows ? 1 : table.features); ++j) {
    const Column column = column_at(table, j);
    if (!by_rows && column.stride != 1) continue;
    const std::byte* const first = address_of(column.data, column.element, offset(rows.begin, column.stride));
    runs_[count_++] = first;
    const std::ptrdiff_t bytes =
        address_of(first, column.element, offset(rows.size(), column.stride)) - first;
    run_bytes_ = std::max(run_bytes_, static_cast<std::size_t>(bytes));
  }
}

void check_rows(const Table& table, Range rows) {
  const Scratch<double> row(table.features);
  for (std::size_t i = rows.begin; i < rows.end; ++i)
    read_rows(table, {i, i + 1}, {0, table.features}, nullptr, row.data(), table.features);
}

void read_columns(const Table& table, Range rows, Range features, const double* centre, double* out,
                  std::size_t stride) {
  const Target target{out, 1, stride};
  if (table.layout == Table::Layout::sparse) {
    read_sparse(table, rows, features, centre, target);
    return;
  }
  const bool finite =
      table.layout == Table::Layout::columns
          ? copy_separate_columns(table, rows, features, centre, out, stride)
          : tiles<TableTiles>().copy_centring_lines(transposed(rows_of(table, rows, features)),
                                                    from(centre, features.begin), out, stride);
  if (!finite) refuse_first_fault(rows, features, target);
}

void read_padded_columns(const Table& table, Range rows, Range features, const double* centre, double* out,
                         std::size_t stride) {
  constexpr std::size_t width = max_lanes<double>;
  const std::size_t end = std::min(stride, round_up(rows.size(), width));
  for (std::size_t j = 0; rows.size() < end && j < features.size(); ++j) {
    if (end < width) {
      std::fill_n(out + j * stride, end, 0.0);
    } else {
      std::fill_n(out + j * stride + end - width, width, 0.0);  // A fixed size needs no call.
    }
  }
  read_columns(table, rows, features, centre, out, stride);
}

}  // namespace hanbetsu
