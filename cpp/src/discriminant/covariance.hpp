// From scatter to regularised covariance.
//
// Before shrinkage, covariance k is (S_k + pooling * the other classes' scatter) / divisor. LDA has
// pooling = 1. Shrinkage by a keeps 1 - a of it, and adds a times the mean variance, on the scale of Columns.
#pragma once

#include <cstddef>
#include <span>

#include "discriminant/fit.hpp"

namespace hanbetsu {

struct Blend {
  Blend(const ClassMoments& moments, const DiscriminantOptions& options, std::size_t k);

  /// How much of class k's scatter goes in.
  [[nodiscard]] double share_of(std::size_t k) const { return k == own ? 1 : pooling; }

  std::size_t own;
  double pooling;
  Range classes;   ///< Those that go in.
  double freedom;  ///< The divisor at ddof = 1.
  double divisor;  ///< 1 if the weight is exhausted.
  bool exhausted;  ///< Whether ddof takes all the weight.
};

/// The lower triangle of the covariance among `features`, before shrinkage. `pooled` is the scatter of all
/// classes among them, and is needed only if the blend pools in part.
Matrix blended(const ClassMoments& moments, const Blend& blend, std::span<const std::size_t> features,
               const Matrix& pooled);

/// What shrinkage and reg_param leave of that.
double kept_share(const DiscriminantOptions& options, double shrinkage);

/// Covariance k, as regularised, among all features.
Matrix covariance_of(const DiscriminantFit& fit, std::size_t k);

/// direction' covariance direction, for LDA.
double variance_along(const DiscriminantFit& fit, std::span<const double> direction);

}  // namespace hanbetsu
