#include "discriminant/forms.hpp"

#include <algorithm>

#include "discriminant/layout.hpp"
#include "discriminant/scoring_tiles.hpp"
#include "runtime/dense_tiles.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/table.hpp"

namespace hanbetsu {
namespace {

// Whole panels of every instruction set.
constexpr std::size_t row_step = 24;
// What is read at once stays in the first-level cache.
constexpr std::size_t piece_cells = 3072;
// Columns are read in long runs, but enough of them at once to keep the sums in registers for a while.
constexpr std::size_t column_piece_features = 16;

std::size_t rows_within(std::size_t cells, std::size_t per_row, std::size_t most_steps) {
  return std::clamp<std::size_t>(cells / (per_row * row_step), 1, most_steps) * row_step;
}

// Stale bits in the padding could be subnormal, which is slow.
void read_padded(const Table& table, Range rows, Range features, const double* centre, double* out,
                 std::size_t stride) {
  if (rows.size() < stride) {
    for (std::size_t j = 1; j <= features.size(); ++j)
      std::fill_n(out + j * stride - max_lanes<double>, max_lanes<double>, 0.0);
  }
  read_columns(table, rows, features, centre, out, stride);
}

Column column_at(const Table& table, std::size_t j) {
  if (table.layout == Table::Layout::columns) return table.columns[j];
  return {advanced(table.data, table.element, static_cast<std::ptrdiff_t>(j) * table.feature_stride),
          table.element, table.rows, table.row_stride};
}

// Returns false if the rows must be copied: for their layout, or to name a value that is not finite.
bool linear_forms_in_place(const DirectBlock& block, const Table& table, std::size_t first_row) {
  if (block.rows < least_direct_rows || block.forms > most_direct_forms ||
      table.layout == Table::Layout::sparse)
    return false;
  const auto& tile = tiles<DiscriminantTiles>();
  const Element element = table.layout == Table::Layout::columns ? table.columns[0].element : table.element;
  const DirectTiles& direct = element == Element::float32 ? tile.float32 : tile.float64;
  const auto first = static_cast<std::ptrdiff_t>(first_row);
  if (is_real_row_major(table) && table.features >= tile.lanes) {
    return direct.by_rows(block, advanced(table.data, element, first * table.row_stride),
                          static_cast<std::size_t>(table.row_stride));
  }
  if (!is_real(element) || block.rows % tile.lanes != 0) return false;
  const Scratch<const void*> columns(table.features);
  for (std::size_t j = 0; j < table.features; ++j) {
    const Column column = column_at(table, j);
    if (column.element != element || column.stride != 1) return false;
    columns[j] = advanced(column.data, element, first);
  }
  return direct.by_columns(block, columns.data());
}

void dense_quadratic_forms(const DiscriminantFit& fit, std::span<const Matrix> projected,
                           const double* constants, double factor, ConstMatrixView x, ScoreTarget out) {
  const auto& dense = tiles<DenseTiles>();
  const auto quadratic = tiles<DiscriminantTiles>().quadratic;
  const Scratch<double> panels(x.rows * round_up(x.columns, dense.panel_columns));
  dense.pack({x.data, x.row_stride, 1}, x.rows, x.columns, 1, panels.data());
  for (std::size_t k = 0; k < fit.n_classes(); ++k) {
    quadratic({fit.precisions[k].whitener.row(0), projected[k].row(0), x.rows, panels.data(), x.columns,
               constants[k], factor, out.row(k)});
  }
}

// sums[i] += sum over j of weight(j) (x(j, i) - from(j, 0))^2.
template <class Weight>
void add_squares(ConstMatrixView x, ConstMatrixView from, const Weight& weight, double* sums) {
  for (std::size_t j = 0; j < x.rows; ++j) {
    const double* const values = &x(j, 0);
    const double origin = from(j, 0);
    const double scale = weight(j);
    for (std::size_t i = 0; i < x.columns; ++i)
      sums[i] += scale * (values[i] - origin) * (values[i] - origin);
  }
}

// The squared distances to the means of the classes that have one covariance, which start at class `first`.
void projected_distances(const DiscriminantFit& fit, std::size_t first, ConstMatrixView means,
                         ConstMatrixView x, ScoreTarget out) {
  const Precision& precision = fit.precisions[first];
  const Scratch<double> y(means.rows * x.columns);
  precision.project(x, y.data());
  const double sign = precision.is_low_rank() ? -1 : 1;
  for (std::size_t n = 0; n < means.columns; ++n) {
    double* const sums = out.row(first + n);
    std::fill_n(sums, out.stride, 0.0);
    if (precision.is_low_rank()) {
      add_squares(
          x, {fit.deviations.row(first + n), x.rows, 1},
          [&](std::size_t j) { return precision.inverse_ridge[j]; }, sums);
    }
    add_squares(
        {y.data(), means.rows, x.columns}, means.block({0, means.rows}, {n, n + 1}),
        [sign](std::size_t) { return sign; }, sums);
  }
}

}  // namespace

void linear_forms(ConstMatrixView coefficients, const double* constants, const double* centre,
                  const Table& table, Range rows, ScoreTarget out) {
  if (linear_forms_in_place({coefficients.data, constants, coefficients.rows, coefficients.columns, centre,
                             rows.size(), out.data, out.stride},
                            table, rows.begin))
    return;
  const auto add_linear = tiles<DiscriminantTiles>().add_linear;
  const std::size_t features = coefficients.columns;
  const bool by_columns =
      table.layout == Table::Layout::columns || (table.row_stride == 1 && rows.size() > row_step);
  std::size_t width = std::min(features, by_columns ? column_piece_features : piece_cells / row_step);
  if (table.layout == Table::Layout::sparse) width = features;  // Each piece would search the whole row.
  const std::size_t height =
      std::min(out.stride, by_columns ? out.stride : rows_within(piece_cells, width, out.stride));
  const Scratch<double> piece(width * height);
  for (std::size_t k = 0; k < coefficients.rows; ++k) std::fill_n(out.row(k), out.stride, constants[k]);
  for (std::size_t i = rows.begin; i < rows.end; i += height) {
    const Range down{i, std::min(rows.end, i + height)};
    const std::size_t stride = round_up(down.size(), max_lanes<double>);
    for (std::size_t j = 0; j < features; j += width) {
      const Range across{j, std::min(features, j + width)};
      read_padded(table, down, across, centre, piece.data(), stride);
      add_linear({coefficients.data + j, coefficients.row_stride, coefficients.rows, across.size(),
                  piece.data(), stride, down.size(), out.data + (i - rows.begin), out.stride});
    }
  }
}

std::vector<Matrix> projected_means(const DiscriminantFit& fit) {
  std::vector<Matrix> projected;
  projected.reserve(fit.n_covariances());
  for (std::size_t k = 0; k < fit.n_covariances(); ++k) {
    const Range classes = fit.options.quadratic ? Range{k, k + 1} : Range{0, fit.n_classes()};
    projected.push_back(fit.precisions[k].project(fit.deviations.view().row_block(classes).transposed()));
  }
  return projected;
}

void distance_forms(const DiscriminantFit& fit, std::span<const Matrix> projected, const double* constants,
                    double factor, const Table& table, Range rows, ScoreTarget out) {
  const Scratch<double> cells(fit.n_features() * out.stride);
  read_columns(table, rows, {0, fit.n_features()}, fit.centre.data(), cells.data(), out.stride);
  const ConstMatrixView x{cells.data(), fit.n_features(), rows.size(), out.stride};
  if (fit.options.quadratic && !fit.precisions[0].is_low_rank()) {
    dense_quadratic_forms(fit, projected, constants, factor, x, out);
    return;
  }
  for (std::size_t k = 0; k < fit.n_covariances(); ++k)
    projected_distances(fit, k, projected[k].view(), x, out);
  for (std::size_t k = 0; k < fit.n_classes(); ++k) {
    for (double& value : std::span(out.row(k), rows.size()))
      value = constants[k] + factor * std::max(value, 0.0);
  }
}

std::size_t linear_block_rows(std::size_t forms) { return rows_within(2 * piece_cells, forms, 21); }

std::size_t distance_block_rows(const DiscriminantFit& fit) {
  // Large factors come from memory once a block, so then the block is sized for the second-level cache.
  const std::size_t per_row = fit.n_features() + fit.n_classes();
  return std::max(rows_within(piece_cells, per_row, 9), rows_within(16 * piece_cells, per_row, 5));
}

double distance_work(const DiscriminantFit& fit) {
  double work = 3.0 * static_cast<double>(fit.n_classes() * fit.n_features());
  for (const Precision& precision : fit.precisions) {
    work += static_cast<double>(precision.whitener.cells().size() +
                                2 * precision.residuals.rows * fit.n_features());
  }
  return work;
}

}  // namespace hanbetsu
