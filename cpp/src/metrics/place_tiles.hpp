// The loops behind place(): laying keys out on a grid, and looking probes up in it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "metrics/key.hpp"

namespace hanbetsu::metrics {

/// A cell with more keys than this is crowded: it gets a grid of its own.
inline constexpr std::size_t crowd = 32;

/// Of a double.
inline constexpr unsigned fraction_bits = 52;

struct Extent {
  Key lowest;
  Key highest;
  Key gap;  ///< No key but 0 lies within this distance of 0.
};

/// Equal cells from the lowest key to the highest. Most floats lie very near zero, where scores rarely do, so
/// the gap around key 0 is closed up first.
struct Grid {
  Extent extent;
  unsigned shift;  ///< A cell is 2^shift keys wide.
  /// Probabilities can pile up just under 1. If this is not 0, the cells are cut further by the logarithm of
  /// the distance from the lowest key: the bits of that distance as a double, less this many.
  unsigned log_shift;
  std::size_t cells;
  std::uint32_t* starts;  ///< cells + 1 values: the number of keys before each cell.
  Key* keys;              ///< In order of cell, with room for one vector more.
};

struct PlaceTiles {
  /// Up to this many keys, comparing every pair beats a grid.
  std::size_t few_keys;
  void (*compare_all)(const Key* keys, std::size_t n_keys, const Key* probes, std::size_t n_probes,
                      std::uint32_t* places);
  Extent (*extent_of)(const Key* keys, std::size_t size);
  /// Keys beyond the grid go to its end cells.
  void (*cells_of)(const Grid& grid, const Key* keys, std::size_t size, std::uint32_t* cells);
  /// Sets starts[c] to the number of keys up to the end of cell c.
  void (*count_cells)(const Grid& grid, const std::uint32_t* cells, std::size_t size);
  /// After count_cells: fills the grid's keys and moves `starts` back to the start of each cell.
  void (*fill_cells)(const Grid& grid, const Key* keys, const std::uint32_t* cells, std::size_t size);
  /// After fill_cells: turns each probe's cell into its place. Probes in crowded cells keep their cell and
  /// are listed in `deferred`; returns their number.
  std::size_t (*look_up)(const Grid& grid, const Key* probes, std::size_t size, std::uint32_t* places,
                         std::uint32_t* deferred);
  /// The same, and faster if most probes are in empty cells. `deferred` has room for twice `size`.
  std::size_t (*look_up_fine)(const Grid& grid, const Key* probes, std::size_t size, std::uint32_t* places,
                              std::uint32_t* deferred);
  /// After count_cells, on a grid with one value per cell and starts[-1] = 0: gives each probe its place.
  void (*look_up_exact)(const Grid& grid, const Key* probes, std::size_t size, std::uint32_t* places);
};

}  // namespace hanbetsu::metrics
