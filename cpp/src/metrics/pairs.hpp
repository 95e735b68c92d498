// Counting the pairs in which a positive outscores a negative.
#pragma once

#include "hanbetsu/metrics.hpp"
#include "metrics/bands.hpp"

namespace hanbetsu::metrics {

PairCount count_pairs(const Bands& bands);

}  // namespace hanbetsu::metrics
