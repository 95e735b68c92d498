// The keys are counted into a grid of at least one cell per key. A probe's place is then the number of keys
// in earlier cells, plus one vector comparison with those in its own.
//
// A crowded cell is solved by the same method. Each level narrows the keys' span by five bits or more, so no
// distribution takes more than 13 levels, each of linear time.
#include "metrics/place.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "metrics/place_tiles.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/memory.hpp"
#include "runtime/range.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu::metrics {
namespace {

using Count = std::uint32_t;

constexpr std::size_t most_keys = (std::size_t{1} << 31) - 1;
// A cell costs about this many times less than a probe, so many probes deserve a finer grid.
constexpr std::size_t probes_per_cell = 8;

std::uint64_t distance(Key from, Key to) {
  return static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
}

// On entry places[i] is the cell of each deferred probe i.
void place_deferred(const Grid& grid, const Key* probes, std::span<const Count> deferred, Count* places) {
  // Crowded cells start more than `crowd` keys apart, which gives each a small number of its own.
  const auto group_of = [&](Count i) { return grid.starts[places[i]] / crowd; };
  const std::size_t groups = grid.starts[grid.cells] / crowd + 1;
  const Scratch<Count> bounds(groups + 1);
  std::fill_n(bounds.data(), groups + 1, 0);
  for (const Count i : deferred) ++bounds[group_of(i)];
  std::partial_sum(bounds.data(), bounds.data() + groups + 1, bounds.data());

  const Scratch<Key> grouped(deferred.size());
  const Scratch<Count> origins(deferred.size());
  for (const Count i : deferred) {
    const Count position = --bounds[group_of(i)];
    grouped[position] = probes[i];
    origins[position] = i;
  }

  const Scratch<Count> inner(deferred.size());
  for (std::size_t group = 0; group < groups; ++group) {
    const Range members{bounds[group], bounds[group + 1]};
    if (members.size() == 0) continue;
    const Count cell = places[origins[members.begin]];
    const Count start = grid.starts[cell];
    place({grid.keys + start, grid.keys + grid.starts[cell + 1]},
          {grouped.data() + members.begin, members.size()}, inner.data());
    for (std::size_t j = 0; j < members.size(); ++j)
      places[origins[members.begin + j]] = 2 * start + inner[j];
  }
}

std::uint64_t sum_of_places(std::span<const Key> keys, std::span<const Key> probes) {
  const Scratch<Count> places(probes.size());
  place(keys, probes, places.data());
  return std::accumulate(places.data(), places.data() + probes.size(), std::uint64_t{0});
}

}  // namespace

Grid lay_out(Extent extent, std::size_t most_cells) {
  if (distance(extent.lowest, extent.highest) < most_cells) extent.gap = 0;
  const auto closed_up = [&](Key key) { return key - std::clamp(key, -extent.gap, extent.gap); };
  const std::uint64_t span = distance(closed_up(extent.lowest), closed_up(extent.highest));
  const auto shift = static_cast<unsigned>(std::bit_width(span / most_cells));
  return {extent, shift, (span >> shift) + 1, nullptr, nullptr};
}

void place(std::span<const Key> keys, std::span<const Key> probes, Count* places) {
  const PlaceTiles& tile = tiles<PlaceTiles>();
  if (std::min(keys.size(), 4 * probes.size()) <= tile.few_keys) {
    tile.compare_all(keys.data(), keys.size(), probes.data(), probes.size(), places);
    return;
  }
  if (keys.size() > most_keys) refuse("Too many scores lie close together for one call. Use hanbetsu.dask.");

  const Extent extent = tile.extent_of(keys.data(), keys.size());
  if (extent.lowest == extent.highest) {
    tile.compare_all(keys.data(), 1, probes.data(), probes.size(), places);
    for (std::size_t i = 0; i < probes.size(); ++i) places[i] *= static_cast<Count>(keys.size());
    return;
  }

  Grid grid = lay_out(extent, 2 * std::max(keys.size(), probes.size() / probes_per_cell));
  constexpr std::size_t margin = max_lanes<Count>;
  const Scratch<Count> starts(grid.cells + 2 * margin);
  const Scratch<Count> indices(std::max(keys.size(), probes.size()));
  grid.starts = starts.data() + margin;
  tile.cells_of(grid, keys.data(), keys.size(), indices.data());
  tile.count_cells(grid, indices.data(), keys.size());
  if (grid.shift == 0 && grid.extent.gap == 0) {
    grid.starts[-1] = 0;
    tile.look_up_exact(grid, probes.data(), probes.size(), places);
    return;
  }

  const Scratch<Key> filled(keys.size() + max_lanes<Key>);
  grid.keys = filled.data();
  tile.fill_cells(grid, keys.data(), indices.data(), keys.size());
  tile.cells_of(grid, probes.data(), probes.size(), places);
  const std::size_t deferred = tile.look_up(grid, probes.data(), probes.size(), places, indices.data());
  if (deferred > 0) place_deferred(grid, probes.data(), {indices.data(), deferred}, places);
}

// The smaller class makes the grid, which costs more per row than probing it.
std::uint64_t count_twice_wins(std::span<const Key> negatives, std::span<const Key> positives) {
  if (positives.size() <= negatives.size()) return sum_of_places(positives, negatives);
  return 2 * positives.size() * negatives.size() - sum_of_places(negatives, positives);
}

}  // namespace hanbetsu::metrics
