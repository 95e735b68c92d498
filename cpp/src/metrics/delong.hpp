// DeLong's variance of an AUC, and of the difference between two AUCs on the same rows.
//
// A row's placement is its share of wins for the positive class, over its pairs with the other class. Within
// either class the placements average to the AUC. With s^2 their sample variance, P positives and N
// negatives, the AUC's variance is s^2(positives) / P + s^2(negatives) / N. For a difference, the same holds
// of each row's difference in placement.
#pragma once

#include "hanbetsu/metrics.hpp"
#include "metrics/dealt.hpp"

namespace hanbetsu::metrics {

/// NaN unless both classes have two rows or more.
double delong_variance(const Deal& dealt, const PairCount& pairs);

}  // namespace hanbetsu::metrics
