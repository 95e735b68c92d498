#include "discriminant/forms.hpp"

#include <algorithm>

#include "discriminant/quadratic_tiles.hpp"
#include "runtime/dense.hpp"
#include "runtime/dense_tiles.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/table.hpp"

namespace hanbetsu {
namespace {

void dense_quadratic_forms(const DiscriminantFit& fit, std::span<const Matrix> projected,
                           const double* constants, double factor, ConstMatrixView x, const RowsAhead& next,
                           ScoreTarget out) {
  const auto& dense = tiles<DenseTiles>();
  const auto quadratic = tiles<QuadraticTiles>().quadratic;
  const Scratch<double> panels(x.rows * round_up(x.columns, dense.panel_columns));
  const Scratch<double> ones(x.rows);
  std::fill_n(ones.data(), x.rows, 1.0);
  dense.pack({x.data, x.row_stride, 1}, x.rows, x.columns, ones.data(), panels.data());
  Lookahead ahead = next.over(fit.n_classes() * x.columns * gram_products(x.rows));
  for (std::size_t k = 0; k < fit.n_classes(); ++k) {
    quadratic({fit.precisions[k].whitener.row(0), projected[k].row(0), x.rows, panels.data(), x.columns,
               constants[k], factor, out.row(k)},
              ahead);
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
    dense_quadratic_forms(fit, projected, constants, factor, x,
                          RowsAhead(table, {rows.end, rows.end + rows.size()}), out);
    return;
  }
  for (std::size_t k = 0; k < fit.n_covariances(); ++k)
    projected_distances(fit, k, projected[k].view(), x, out);
  for (std::size_t k = 0; k < fit.n_classes(); ++k) {
    for (double& value : std::span(out.row(k), rows.size()))
      value = constants[k] + factor * std::max(value, 0.0);
  }
}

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
