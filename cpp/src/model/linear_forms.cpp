#include "model/linear_forms.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "model/dot_form.hpp"
#include "model/linear_tiles.hpp"
#include "runtime/dense.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/element.hpp"
#include "runtime/table.hpp"

namespace hanbetsu {
namespace {

// Columns are read in long runs, but enough of them at once to keep the sums in registers for a while.
constexpr std::size_t column_piece_features = 16;

// A frame's columns of other types are converted, if their copies fit the cache.
constexpr std::size_t most_copied_columns = 64;

// Taking a sparse row by its entries costs as much as filling in this many zeros for each, and some more.
constexpr std::size_t entry_cost = 4;
constexpr std::size_t row_cost = 32;
// Scores are in log-odds, margins or standard deviations. Terms of this size cancel to about 1e-12 of those.
constexpr double most_cancelled = 1e4;

// Returns false if the rows must be copied: for their layout, or to name a value that is not finite.
bool linear_forms_in_place(const DirectBlock& block, const Table& table, std::size_t first_row) {
  const auto& tile = tiles<LinearTiles>();
  if (block.rows < least_direct_rows || block.forms > most_row_forms) return false;
  const auto first = static_cast<std::ptrdiff_t>(first_row);
  if (is_real_row_major(table) && table.features >= tile.lanes) {
    return (table.element == Element::float32 ? tile.float32 : tile.float64)
        .by_rows(block, address_of(table.data, table.element, first * table.row_stride),
                 static_cast<std::size_t>(table.row_stride));
  }
  if (block.rows % tile.lanes != 0 || block.forms > tile.most_column_forms) return false;
  const ColumnRuns runs(table, first_row);
  if (2 * runs.others > table.features || runs.others > most_copied_columns) return false;
  const Scratch<double> copies(runs.others * block.rows);
  double* next = copies.data();
  for (std::size_t j = 0; j < table.features; ++j) {
    if (runs.in_place[j]) continue;
    read_columns(table, {first_row, first_row + block.rows}, {j, j + 1}, nullptr, next, block.rows);
    runs.starts[j] = std::exchange(next, next + block.rows);
  }
  return (runs.single ? tile.float32 : tile.float64).by_columns(block, runs.starts.data());
}

void linear_forms_of_copy(ConstMatrixView coefficients, const double* constants, const double* centre,
                          const Table& table, Range rows, ScoreTarget out) {
  const auto add_linear = tiles<LinearTiles>().add_linear;
  const std::size_t features = coefficients.columns;
  const bool by_columns =
      table.layout == Table::Layout::columns || (table.row_stride == 1 && rows.size() > row_step);
  std::size_t width = std::min(features, by_columns ? column_piece_features : piece_cells / row_step);
  if (table.layout == Table::Layout::sparse) width = features;  // Each piece would search the whole row.
  const std::size_t height =
      std::min(out.stride, by_columns ? out.stride : rows_within(piece_cells, width, out.stride));
  const Scratch<double> piece(width * height);
  for (std::size_t i = rows.begin; i < rows.end; i += height) {
    const Range down{i, std::min(rows.end, i + height)};
    const std::size_t stride = round_up(down.size(), max_lanes<double>);
    const RowsAhead next(table, {down.end, down.end + height});
    Lookahead ahead = next.over(height * features * coefficients.rows);
    for (std::size_t j = 0; j < features; j += width) {
      const Range across{j, std::min(features, j + width)};
      read_padded_columns(table, down, across, centre, piece.data(), stride);
      add_linear(
          {coefficients.data + j, coefficients.row_stride, j == 0 ? constants : nullptr, coefficients.rows,
           across.size(), piece.data(), stride, down.size(), out.data + (i - rows.begin), out.stride},
          ahead);
    }
  }
}

void dense_linear_forms(ConstMatrixView coefficients, const double* constants, const double* centre,
                        const Table& table, Range rows, ScoreTarget out) {
  if (coefficients.rows == 1 && coefficients.columns >= max_lanes<double>) {
    dot_form({coefficients.data, centre, constants[0], coefficients.columns}, table, rows, out.data);
  } else if (table.layout == Table::Layout::sparse ||
             !linear_forms_in_place({coefficients.data, constants, coefficients.rows, coefficients.columns,
                                     centre, rows.size(), out.data, out.stride},
                                    table, rows.begin)) {
    linear_forms_of_copy(coefficients, constants, centre, table, rows, out);
  }
}

// The forms' values at 0, unless going on from there would cost digits, as with a column of timestamps.
bool forms_at_zero(ConstMatrixView coefficients, const double* constants, const double* centre, double* out) {
  const auto size = [](double a, double b) { return std::abs(a * b); };
  for (std::size_t k = 0; k < coefficients.rows; ++k) {
    const double* const form = &coefficients(k, 0);
    if (!(std::transform_reduce(form, form + coefficients.columns, centre, 0.0, std::plus(), size) <
          most_cancelled))
      return false;
    out[k] = constants[k] - dot(form, centre, coefficients.columns);
  }
  return true;
}

// Each row's own length picks its method, so that its result does not depend on its neighbours.
void sparse_linear_forms(ConstMatrixView coefficients, const double* constants, const double* centre,
                         const Table& table, Range rows, ScoreTarget out) {
  const auto is_short = [&](Range stored) { return row_cost + entry_cost * stored.size() < table.features; };
  std::size_t short_rows = 0;
  for (std::size_t i = rows.begin; i < rows.end; ++i) short_rows += is_short(sparse_row(table, i)) ? 1 : 0;
  const Scratch<double> at_zero(coefficients.rows);
  if (short_rows > 0 && !forms_at_zero(coefficients, constants, centre, at_zero.data())) short_rows = 0;
  if (short_rows < rows.size()) {
    dense_linear_forms(coefficients, constants, centre, table, rows, out);
  } else {
    std::fill_n(out.data, coefficients.rows * out.stride, 0.0);
  }
  if (short_rows == 0) return;

  const Scratch<SparseEntry> entries(table.features / entry_cost);
  for (std::size_t i = rows.begin; i < rows.end; ++i) {
    const Range stored = sparse_row(table, i);
    if (!is_short(stored)) continue;
    for (std::size_t n = 0; n < stored.size(); ++n) entries[n] = sparse_entry(table, i, stored.begin + n);
    for (std::size_t k = 0; k < coefficients.rows; ++k) {
      double sum = 0;
      for (const auto [feature, value] : std::span(entries.data(), stored.size()))
        sum += coefficients(k, feature) * value;
      out.row(k)[i - rows.begin] = at_zero[k] + sum;
    }
  }
}

}  // namespace

void linear_forms(ConstMatrixView coefficients, const double* constants, const double* centre,
                  const Table& table, Range rows, ScoreTarget out) {
  if (table.layout == Table::Layout::sparse) {
    sparse_linear_forms(coefficients, constants, centre, table, rows, out);
  } else {
    dense_linear_forms(coefficients, constants, centre, table, rows, out);
  }
}

std::size_t linear_block_rows(std::size_t forms) { return rows_within(2 * piece_cells, forms, 85); }

}  // namespace hanbetsu
