// Ranking without sorting: the one operation under every AUC and curve.
#pragma once

#include <cstdint>
#include <span>

#include "metrics/key.hpp"

namespace hanbetsu::metrics {

/// places[i] = (keys below probes[i]) + (keys not above it): twice its rank, with ties counting one half.
/// Neither sequence need be in order. It is fastest when both fit the second-level cache.
void place(std::span<const Key> keys, std::span<const Key> probes, std::uint32_t* places);

}  // namespace hanbetsu::metrics
