#include "discriminant/inversion.hpp"

#include <cmath>

#include "discriminant/wide.hpp"
#include "runtime/dense.hpp"

namespace hanbetsu {

Precision precision_of(Factor factor, const Columns& columns) {
  Precision precision;
  precision.log_determinant = factor.log_determinant;
  const std::size_t features = columns.variances.size();
  if (columns.kept.size() == features) {
    precision.whitener = std::move(factor.whitener);
    return precision;
  }
  precision.whitener = Matrix(features, features);
  for (std::size_t i = 0; i < columns.kept.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j)
      precision.whitener(columns.kept[i], columns.kept[j]) = factor.whitener(i, j);
  }
  return precision;
}

Spectrum DenseForm::spectrum() const {
  std::vector<double> reciprocals;
  reciprocals.reserve(columns.kept.size());
  for (const std::size_t j : columns.kept) reciprocals.push_back(1 / columns.variances[j]);
  Spectrum sums;
  for (std::size_t i = 0; i < covariance.rows(); ++i) {
    const double* const row = covariance.row(i);
    double squares = 0;
    for (std::size_t j = 0; j < i; ++j) squares += row[j] * reciprocals[j] * row[j];
    const double diagonal = row[i] * reciprocals[i];
    sums.trace += diagonal;
    sums.trace_of_square += 2 * squares * reciprocals[i] + diagonal * diagonal;
  }
  return sums;
}

std::optional<Precision> DenseForm::invert(double share, std::vector<double> ridge) const {
  Matrix regularised;
  if (!ridge.empty()) {
    regularised = covariance.copy();
    for (double& cell : regularised.cells()) cell *= share;
    for (std::size_t i = 0; i < covariance.rows(); ++i) regularised(i, i) += ridge[columns.kept[i]];
  }
  const Matrix& target = ridge.empty() ? covariance : regularised;
  for (std::size_t i = 0; i < target.rows(); ++i) {
    if (target(i, i) == 0) return {};
  }
  std::optional<Factor> factor = factorise_regular(target);
  if (!factor) return {};
  Precision precision = precision_of(std::move(*factor), columns);
  precision.ridge = std::move(ridge);
  return precision;
}

Spectrum LowRankForm::spectrum() const {
  Spectrum sums;
  for (std::size_t i = 0; i < z.rows; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const double cell = roots[i] * roots[j] * gram(i, j);
      sums.trace += i == j ? cell : 0;
      sums.trace_of_square += (i == j ? 1 : 2) * cell * cell;
    }
  }
  return sums;
}

// With Y the weighted rows, the core is I + Y inv(D) Y', and the determinant is its own times that of D.
std::optional<Precision> LowRankForm::invert(double share, std::vector<double> ridge) const {
  if (ridge.empty()) return {};
  Precision precision;
  precision.ridge = std::move(ridge);
  precision.make_low_rank(z);
  const std::size_t any = columns.kept.front();
  const double scale = ridge_follows_scale ? share * columns.variances[any] / precision.ridge[any] : share;
  Matrix& core = precision.whitener;
  core = ridge_follows_scale ? gram.copy() : weighted_gram(z, precision.inverse_ridge);
  for (std::size_t i = 0; i < z.rows; ++i) {
    for (std::size_t j = 0; j <= i; ++j) core(i, j) *= scale * roots[i] * roots[j];
    if (!(++core(i, i) * rank_tolerance < 1)) return {};
  }
  if (cholesky(core.view()) > 0) return {};
  for (std::size_t i = 0; i < z.rows; ++i) precision.log_determinant += 2 * std::log(core(i, i));
  for (const std::size_t j : columns.kept) precision.log_determinant += std::log(precision.ridge[j]);
  invert_lower(core.view());
  for (std::size_t i = 0; i < z.rows; ++i) {
    for (std::size_t j = 0; j <= i; ++j) core(i, j) *= std::sqrt(share) * roots[j];
  }
  return precision;
}

}  // namespace hanbetsu
