// The keys are counted into a grid of at least one cell per key. A probe's place is then the number of keys
// in earlier cells, plus one vector comparison with those in its own.
//
// A crowded cell is solved by the same method. Each level narrows the keys' span by five bits or more, so no
// distribution takes more than 13 levels, each of linear time.
#include "metrics/place.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "runtime/dispatch.hpp"
#include "runtime/range.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu::metrics {
namespace {

using Count = std::uint32_t;

constexpr std::size_t most_keys = (std::size_t{1} << 31) - 1;
// A cell costs about this many times less than a probe, so many probes deserve a finer grid.
constexpr std::size_t probes_per_cell = 8;

// The first cell is refined if it holds more than one in this many keys.
constexpr std::size_t piled_share = 32;

std::uint64_t distance(Key from, Key to) {
  return static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
}

// With far more probes than keys, the grid is made so fine that most probes land in an empty cell.
constexpr std::size_t fine_cells_per_key = 64;
constexpr std::size_t least_fine_probes = 1024;
constexpr std::size_t most_fine_cells = 1 << 16;  // More would be slow to lay out, and to reach.

std::size_t cells_for(std::size_t keys, std::size_t probes) {
  const std::size_t fine = fine_cells_per_key * keys;
  if (probes >= least_fine_probes && fine <= std::min(2 * probes, most_fine_cells)) return fine;
  return 2 * std::clamp(probes / probes_per_cell, keys, 2 * keys);
}

bool is_fine(std::size_t keys, std::size_t cells) { return cells == fine_cells_per_key * keys; }

}  // namespace

Grid lay_out(Extent extent, std::size_t most_cells) {
  if (distance(extent.lowest, extent.highest) < most_cells) extent.gap = 0;
  const auto closed_up = [&](Key key) { return key - std::clamp(key, -extent.gap, extent.gap); };
  const std::uint64_t span = distance(closed_up(extent.lowest), closed_up(extent.highest));
  const auto shift = static_cast<unsigned>(std::bit_width(span / most_cells));
  return {extent, shift, 0, (span >> shift) + 1, nullptr, nullptr};
}

void refine_start(Grid& grid, std::size_t most_cells) {
  const std::size_t cells_per_doubling = std::bit_floor(most_cells / fraction_bits);
  if (cells_per_doubling == 0) return;
  grid.log_shift = fraction_bits - static_cast<unsigned>(std::countr_zero(cells_per_doubling));
  Count last = 0;
  tiles<PlaceTiles>().cells_of(grid, &grid.extent.highest, 1, &last);
  grid.cells = std::size_t{last} + 1;
}

Placer::Placer(std::span<const Key> keys, std::size_t probes)
    : tile_(tiles<PlaceTiles>()),
      keys_(keys),
      most_cells_(cells_for(keys.size(), probes)),
      starts_(2 * most_cells_ + 2 * max_lanes<Count>),
      filled_(keys.size() + max_lanes<Key>) {
  if (std::min((is_fine(keys.size(), most_cells_) ? 2 : 1) * keys.size(), 4 * probes) <= tile_.few_keys)
    return;
  if (keys.size() > most_keys) refuse("Too many scores lie close together for one call. Use hanbetsu.dask.");
  const Extent extent = tile_.extent_of(keys.data(), keys.size());
  if (extent.lowest == extent.highest) {
    method_ = Method::one_value;
    return;
  }
  grid_ = lay_out(extent, std::min(most_cells_, most_keys));
  grid_.starts = starts_.data() + max_lanes<Count>;
  grid_.starts[-1] = 0;
  grid_.keys = filled_.data();
  const Scratch<Count> cells(keys.size());
  const auto count = [&] {
    tile_.cells_of(grid_, keys.data(), keys.size(), cells.data());
    tile_.count_cells(grid_, cells.data(), keys.size());
  };
  count();
  if (grid_.shift > 0 && grid_.starts[0] > crowd + keys.size() / piled_share) {
    refine_start(grid_, std::min(most_cells_, most_keys));
    count();
  }
  method_ = grid_.shift == 0 && grid_.extent.gap == 0 ? Method::exact_cells : Method::cells;
  if (method_ == Method::cells) tile_.fill_cells(grid_, keys.data(), cells.data(), keys.size());
}

void Placer::place(std::span<const Key> probes, Count* places) const {
  if (method_ == Method::all_pairs) {
    tile_.compare_all(keys_.data(), keys_.size(), probes.data(), probes.size(), places);
  } else if (method_ == Method::one_value) {
    tile_.compare_all(keys_.data(), 1, probes.data(), probes.size(), places);
    std::transform(places, places + probes.size(), places,
                   [ties = static_cast<Count>(keys_.size())](Count one) { return one * ties; });
  } else if (method_ == Method::exact_cells) {
    tile_.look_up_exact(grid_, probes.data(), probes.size(), places);
  } else {
    const bool fine = is_fine(keys_.size(), most_cells_);
    const Scratch<Count> deferred((fine ? 2 : 1) * probes.size());
    tile_.cells_of(grid_, probes.data(), probes.size(), places);
    const std::size_t size = (fine ? tile_.look_up_fine : tile_.look_up)(grid_, probes.data(), probes.size(),
                                                                         places, deferred.data());
    if (size > 0) place_deferred(probes.data(), {deferred.data(), size}, places);
  }
}

// On entry places[i] is the cell of each deferred probe i.
void Placer::place_deferred(const Key* probes, std::span<const Count> deferred, Count* places) const {
  // Crowded cells start more than `crowd` keys apart, which gives each a small number of its own.
  const auto group_of = [&](Count i) { return grid_.starts[places[i]] / crowd; };
  const std::size_t groups = grid_.starts[grid_.cells] / crowd + 1;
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
    const Count start = grid_.starts[cell];
    metrics::place({grid_.keys + start, grid_.keys + grid_.starts[cell + 1]},
                   {grouped.data() + members.begin, members.size()}, inner.data());
    for (std::size_t j = 0; j < members.size(); ++j)
      places[origins[members.begin + j]] = 2 * start + inner[j];
  }
}

std::uint64_t Placer::sum_of_places(std::span<const Key> probes) const {
  const Scratch<Count> places(probes.size());
  place(probes, places.data());
  return std::accumulate(places.data(), places.data() + probes.size(), std::uint64_t{0});
}

// The smaller class makes the grid, which costs more per row than probing it.
std::uint64_t count_twice_wins(std::span<const Key> negatives, std::span<const Key> positives) {
  if (positives.size() <= negatives.size())
    return Placer(positives, negatives.size()).sum_of_places(negatives);
  return 2 * positives.size() * negatives.size() -
         Placer(negatives, positives.size()).sum_of_places(positives);
}

}  // namespace hanbetsu::metrics
