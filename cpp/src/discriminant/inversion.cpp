#include "discriminant/inversion.hpp"

#include <cmath>
#include <utility>

#include "runtime/dense.hpp"

namespace hanbetsu {
namespace {

// A logarithm is taken only when the running product nears the end of float64's range.
double log_of_product(std::span<const double> values, std::span<const std::size_t> chosen) {
  constexpr double far = 1e250;
  double logs = 0;
  double product = 1;
  for (const std::size_t j : chosen) {
    const double next = product * values[j];
    if (next < far && next > 1 / far) {
      product = next;
    } else {
      logs += std::log(std::exchange(product, values[j]));
    }
  }
  return logs + std::log(product);
}

}  // namespace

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
  for (std::size_t i = 0; i < z.rows(); ++i) {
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
  core = Matrix(ridge_follows_scale
                    ? gram
                    : z.gram(precision.inverse_ridge).view().block({0, z.rows()}, {0, z.rows()}));
  for (std::size_t i = 0; i < z.rows(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) core(i, j) *= scale * roots[i] * roots[j];
    if (!(++core(i, i) * rank_tolerance < 1)) return {};
  }
  if (cholesky(core.view()) > 0) return {};
  for (std::size_t i = 0; i < z.rows(); ++i) precision.log_determinant += 2 * std::log(core(i, i));
  precision.log_determinant += log_of_product(precision.ridge, columns.kept);
  invert_lower(core.view());
  for (std::size_t i = 0; i < z.rows(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) core(i, j) *= std::sqrt(share) * roots[j];
  }
  return precision;
}

}  // namespace hanbetsu
