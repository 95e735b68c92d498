// Fisher's canonical axes of an LDA.
#pragma once

#include <span>

#include "discriminant/fit.hpp"

namespace hanbetsu {

/// H, with H'H the prior-weighted covariance of the class means.
Matrix between_root(const DiscriminantFit& fit, std::span<const double> priors);

CanonicalAxes canonical_axes_of(const DiscriminantFit& fit, std::span<const double> priors);

/// The eigenvalues in terms of scatter, not covariance, for axes under the classes' shares.
std::vector<double> scatter_eigenvalues(const DiscriminantFit& fit, const CanonicalAxes& axes);

/// The canonical correlations that go with those.
std::vector<double> correlations_of(std::vector<double> eigenvalues);

}  // namespace hanbetsu
