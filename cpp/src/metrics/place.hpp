// Ranking without sorting: the one operation under every AUC and curve.
#pragma once

#include <cstdint>
#include <span>

#include "metrics/key.hpp"
#include "metrics/place_tiles.hpp"

namespace hanbetsu::metrics {

/// places[i] = (keys below probes[i]) + (keys not above it): twice its rank, with ties counting one half.
/// Neither sequence need be in order. It is fastest when both fit the second-level cache.
void place(std::span<const Key> keys, std::span<const Key> probes, std::uint32_t* places);

/// 2 for each pair in which the positive has the lower key, and 1 for each tie.
std::uint64_t count_twice_wins(std::span<const Key> negatives, std::span<const Key> positives);

/// The finest grid of at most `most_cells` cells, as yet without memory.
Grid lay_out(Extent extent, std::size_t most_cells);

}  // namespace hanbetsu::metrics
