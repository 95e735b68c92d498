// Ranking without sorting: the one operation under every AUC and curve.
//
// A probe's place among some keys is (keys below it) + (keys not above it): twice its rank, with ties
// counting one half. Neither keys nor probes need be in order.
#pragma once

#include <cstdint>
#include <span>

#include "metrics/key.hpp"
#include "metrics/place_tiles.hpp"
#include "runtime/memory.hpp"

namespace hanbetsu::metrics {

/// A local variable that refers to its keys. Threads may share it.
class Placer {
 public:
  /// `probes` is about how many will be placed in all.
  Placer(std::span<const Key> keys, std::size_t probes);

  void place(std::span<const Key> probes, std::uint32_t* places) const;
  [[nodiscard]] std::uint64_t sum_of_places(std::span<const Key> probes) const;

 private:
  enum class Method : std::uint8_t { all_pairs, one_value, exact_cells, cells };

  void place_deferred(const Key* probes, std::span<const std::uint32_t> deferred,
                      std::uint32_t* places) const;

  const PlaceTiles& tile_;
  std::span<const Key> keys_;
  std::size_t most_cells_;
  Scratch<std::uint32_t> starts_;
  Scratch<Key> filled_;
  Method method_ = Method::all_pairs;
  Grid grid_ = {};
};

inline void place(std::span<const Key> keys, std::span<const Key> probes, std::uint32_t* places) {
  Placer(keys, probes.size()).place(probes, places);
}

/// 2 for each pair in which the positive has the lower key, and 1 for each tie.
std::uint64_t count_twice_wins(std::span<const Key> negatives, std::span<const Key> positives);

/// The finest grid of at most `most_cells` cells, as yet without memory.
Grid lay_out(Extent extent, std::size_t most_cells);

/// Gives the grid a log_shift, which adds at most `most_cells` cells.
void refine_start(Grid& grid, std::size_t most_cells);

}  // namespace hanbetsu::metrics
