#include "discriminant/covariance.hpp"

#include <algorithm>
#include <numeric>

#include "discriminant/factor.hpp"
#include "runtime/dense.hpp"

namespace hanbetsu {

Blend::Blend(const ClassMoments& moments, const DiscriminantOptions& options, std::size_t k)
    : own(k),
      pooling(options.quadratic ? options.pooling : 1),
      classes(pooling > 0 ? Range{0, moments.n_classes()} : Range{k, k + 1}) {
  double weight = 0;
  double means = 0;
  for (std::size_t other = classes.begin; other < classes.end; ++other) {
    weight += share_of(other) * moments.weights[other];
    means += moments.weights[other] > 0 ? share_of(other) : 0;
  }
  freedom = std::max(0.0, weight - means);
  exhausted = !(weight - options.ddof * means > rank_tolerance * weight);
  divisor = exhausted ? 1 : weight - options.ddof * means;
}

double kept_share(const DiscriminantOptions& options, double shrinkage) {
  return (1 - options.reg_param) * (1 - shrinkage);
}

Matrix blended(const ClassMoments& moments, const Blend& blend, std::span<const std::size_t> features,
               const Matrix& pooled) {
  const Range own = blend.pooling == 1 ? blend.classes : Range{blend.own, blend.own + 1};
  Matrix sum = blend.pooling == 1 && pooled.rows() > 0 ? pooled.copy() : moments.scatter(own, features);
  const std::span<double> cells = sum.cells();
  if (blend.pooling > 0 && blend.pooling < 1) {
    std::ranges::transform(cells, pooled.cells(), cells.begin(), [&](double own, double all) {
      return (1 - blend.pooling) * own + blend.pooling * all;
    });
  }
  const double reciprocal = 1 / blend.divisor;
  for (double& cell : cells) cell *= reciprocal;
  return sum;
}

Matrix covariance_of(const DiscriminantFit& fit, std::size_t k) {
  const ClassMoments& moments = *fit.moments;
  std::vector<std::size_t> features(fit.n_features());
  std::iota(features.begin(), features.end(), 0);
  const Blend blend(moments, fit.options, k);
  Matrix covariance =
      blended(moments, blend, features,
              blend.pooling > 0 && blend.pooling < 1 ? moments.scatter(blend.classes, features) : Matrix());
  const double share = kept_share(fit.options, fit.regularisation.shrinkage[k]);
  const std::vector<double>& ridge = fit.precisions[k].ridge;
  for (const std::size_t i : features) {
    for (std::size_t j = 0; j <= i; ++j) covariance(j, i) = covariance(i, j) *= share;
    if (!ridge.empty()) covariance(i, i) += ridge[i];
  }
  return covariance;
}

double variance_along(const DiscriminantFit& fit, std::span<const double> direction) {
  const ConstMatrixView column{direction.data(), direction.size(), 1};
  if (!fit.moments->is_wide()) {
    return dot(product(covariance_of(fit, 0).view(), column).row(0), direction.data(), direction.size());
  }
  const Matrix along = Residuals(*fit.moments).times(column);
  double variance = dot(along.row(0), along.row(0), along.rows()) /
                    Blend(*fit.moments, fit.options, 0).divisor *
                    kept_share(fit.options, fit.regularisation.shrinkage[0]);
  const std::vector<double>& ridge = fit.precisions[0].ridge;
  for (std::size_t j = 0; j < ridge.size(); ++j) variance += ridge[j] * direction[j] * direction[j];
  return variance;
}

}  // namespace hanbetsu
