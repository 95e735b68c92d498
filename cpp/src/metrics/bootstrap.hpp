// The stratified bootstrap of an AUC.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "metrics/bands.hpp"

namespace hanbetsu::metrics {

/// The AUC of each resample. It depends on the seed and the set of rows, not on their order or the threads.
std::vector<double> resampled_aucs(const Bands& bands, std::size_t resamples, std::uint64_t seed);

}  // namespace hanbetsu::metrics
