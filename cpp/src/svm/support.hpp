// From the pairs' solutions over merged points back to the caller's rows.
#pragma once

#include <cstddef>
#include <span>

#include "hanbetsu/svm.hpp"
#include "svm/pair.hpp"
#include "svm/sample.hpp"

namespace hanbetsu::svm {

/// Sets `support`, `support_counts` and `coefficients`. A point's coefficient fills its rows in turn, each up
/// to its own bound, so that as few rows as possible become support vectors.
void collect_support(const Sample& sample, std::span<const PairSolution> pairs, double c,
                     std::span<const double> class_factors, SvmSolution& solution);

/// `used` is as in FeatureSpace.
OwnedTable collect_weights(std::span<const PairSolution> pairs, std::size_t n_features, Indices used);

}  // namespace hanbetsu::svm
