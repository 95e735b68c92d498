#include "discriminant/forms.hpp"

#include <algorithm>

#include "discriminant/quadratic_tiles.hpp"
#include "runtime/dense.hpp"
#include "runtime/dense_tiles.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/table.hpp"

namespace hanbetsu {
namespace {

// Rows that lie together go straight into panels. Columns are read faster in long runs, and packed
// afterwards.
void read_panels(const Table& table, Range rows, const double* centre, double* panels) {
  const auto& dense = tiles<DenseTiles>();
  const std::size_t features = table.features;
  if (is_real_row_major(table) && features >= max_lanes<double> && rows.size() >= max_lanes<double>) {
    for (std::size_t i = 0; i < rows.size(); i += dense.panel_columns) {
      const Range part{rows.begin + i, std::min(rows.end, rows.begin + i + dense.panel_columns)};
      read_padded_columns(table, part, {0, features}, centre, panels + i * features, dense.panel_columns);
    }
    return;
  }
  const std::size_t stride = round_up(rows.size(), max_lanes<double>);
  const Scratch<double> cells(features * stride);
  const Scratch<double> ones(features);
  read_columns(table, rows, {0, features}, centre, cells.data(), stride);
  std::fill_n(ones.data(), features, 1.0);
  dense.pack({cells.data(), stride, 1}, features, rows.size(), ones.data(), panels);
}

void dense_quadratic_forms(const DiscriminantFit& fit, std::span<const Matrix> projected,
                           const double* constants, double factor, const Table& table, Range rows,
                           ScoreTarget out) {
  const auto quadratic = tiles<QuadraticTiles>().quadratic;
  const std::size_t features = fit.n_features();
  const Scratch<double> panels(features * round_up(rows.size(), tiles<DenseTiles>().panel_columns));
  read_panels(table, rows, fit.centre.data(), panels.data());
  const RowsAhead next(table, {rows.end, rows.end + rows.size()});
  Lookahead ahead = next.over(fit.n_classes() * rows.size() * gram_products(features));
  for (std::size_t k = 0; k < fit.n_classes(); ++k) {
    quadratic({fit.precisions[k].whitener.row(0), projected[k].row(0), features, panels.data(), rows.size(),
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
  if (fit.options.quadratic && !fit.precisions[0].is_low_rank()) {
    dense_quadratic_forms(fit, projected, constants, factor, table, rows, out);
    return;
  }
  const Scratch<double> cells(fit.n_features() * out.stride);
  read_columns(table, rows, {0, fit.n_features()}, fit.centre.data(), cells.data(), out.stride);
  const ConstMatrixView x{cells.data(), fit.n_features(), rows.size(), out.stride};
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
                                2 * precision.residuals.rows() * fit.n_features());
  }
  return work;
}

}  // namespace hanbetsu
