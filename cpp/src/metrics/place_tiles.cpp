#include "metrics/place_tiles.hpp"

#include "runtime/simd.hpp"
#include "runtime/stages.hpp"

namespace hanbetsu {
namespace {

using namespace metrics;
using V = Vec<Key>;
using Count = std::uint32_t;

constexpr std::size_t width = lanes<Key>;
constexpr Key last_key = INT64_MAX;
// Vectors of probes that share each broadcast key.
constexpr std::size_t probe_vectors = 4;
// A probe is compared with this many keys at once. Few cells hold more.
constexpr std::size_t window = width < 4 ? 4 : width;

template <class T>
[[gnu::always_inline]] inline T clamp(T value, T low, T high) {
  return value < low ? low : (value > high ? high : value);
}

template <std::size_t Vectors>
void compare_tile(const Key* keys, std::size_t n_keys, const Key* probes, Count* places) {
  V probe[Vectors];
  V sums[Vectors];
  unroll<Vectors>([&](auto v) {
    probe[v] = load(probes + v * width);
    sums[v] = broadcast(static_cast<Key>(n_keys));
  });
  for (std::size_t k = 0; k < n_keys; ++k) {
    const V key = broadcast(keys[k]);
    unroll<Vectors>([&](auto v) { sums[v] += (key > probe[v]) - (probe[v] > key); });
  }
  unroll<Vectors>(
      [&](auto v) { store(places + v * width, __builtin_convertvector(sums[v], Vec<Count, width>)); });
}

void compare_all(const Key* keys, std::size_t n_keys, const Key* probes, std::size_t n_probes,
                 Count* places) {
  if (n_probes < width) {
    for (std::size_t i = 0; i < n_probes; ++i) {
      std::size_t place = 0;
      for (std::size_t k = 0; k < n_keys; ++k) place += (keys[k] < probes[i]) + (keys[k] <= probes[i]);
      places[i] = static_cast<Count>(place);
    }
    return;
  }
  std::size_t i = 0;
  for (; i + probe_vectors * width <= n_probes; i += probe_vectors * width) {
    compare_tile<probe_vectors>(keys, n_keys, probes + i, places + i);
  }
  for (; i < n_probes; i += width) {
    const std::size_t start = i + width <= n_probes ? i : n_probes - width;
    compare_tile<1>(keys, n_keys, probes + start, places + start);
  }
}

Extent extent_of(const Key* keys, std::size_t size) {
  Extent extent{keys[0], keys[0], last_key};
  for (std::size_t i = 0; i < size; ++i) {
    const Key key = keys[i];
    const Key room = key > 0 ? key - 1 : ~key & last_key;  // Key 0 leaves all the room there is.
    extent.lowest = key < extent.lowest ? key : extent.lowest;
    extent.highest = key > extent.highest ? key : extent.highest;
    extent.gap = room < extent.gap ? room : extent.gap;
  }
  return extent;
}

// About 2^52 log2(1 + distance), rising until the distance reaches 2^52. It needs no conversion to double,
// which most instruction sets lack for vectors.
[[gnu::always_inline]] inline std::uint64_t logarithm(std::uint64_t distance) {
  constexpr std::uint64_t limit = std::uint64_t{1} << fraction_bits;
  const std::uint64_t too_far =
      (0 - (distance >> fraction_bits)) >> (64 - fraction_bits);  // All ones or none.
  const std::uint64_t fraction = (distance | too_far) & (limit - 1);
  const double offset =
      __builtin_bit_cast(double, __builtin_bit_cast(std::uint64_t, double{limit}) | fraction);
  return __builtin_bit_cast(std::uint64_t, offset - double{limit - 1}) -
         __builtin_bit_cast(std::uint64_t, 1.0);
}

void cells_of(const Grid& grid, const Key* __restrict keys, std::size_t size, Count* __restrict cells) {
  const Key lowest = grid.extent.lowest;
  const Key highest = grid.extent.highest;
  const unsigned shift = grid.shift;
  const auto closed_up = [gap = grid.extent.gap](Key key) {
    return static_cast<std::uint64_t>(key - clamp(key, -gap, gap));
  };
  const std::uint64_t origin = closed_up(lowest);
  const auto distance = [=](Key key) { return closed_up(clamp(key, lowest, highest)) - origin; };
  if (const unsigned log_shift = grid.log_shift; log_shift != 0) {
    for (std::size_t i = 0; i < size; ++i) {
      cells[i] =
          static_cast<Count>((distance(keys[i]) >> shift) + (logarithm(distance(keys[i])) >> log_shift));
    }
  } else {
    for (std::size_t i = 0; i < size; ++i) cells[i] = static_cast<Count>(distance(keys[i]) >> shift);
  }
}

template <std::size_t Distance>
constexpr std::size_t earlier_lane_or_zero(std::size_t lane) {
  return lane >= Distance ? lane - Distance : lanes<Count>;
}

constexpr std::size_t last_lane(std::size_t /*lane*/) { return lanes<Count> - 1; }

template <std::size_t Distance = 1>
[[gnu::always_inline]] inline Vec<Count> running_sums(Vec<Count> v) {
  v += shuffle<earlier_lane_or_zero<Distance>>(v, Vec<Count>{});
  if constexpr (2 * Distance < lanes<Count>) v = running_sums<2 * Distance>(v);
  return v;
}

void count_cells(const Grid& grid, const Count* cells, std::size_t size) {
  Count* const starts = grid.starts;
  const std::size_t padded = round_up(grid.cells + 1, lanes<Count>);
  __builtin_memset(starts, 0, padded * sizeof(Count));
  in_stages<8>(
      0, size, [=](std::size_t i) { return cells[i]; }, [=](std::size_t, Count cell) { ++starts[cell]; });
  Vec<Count> before{};
  for (std::size_t c = 0; c < padded; c += lanes<Count>) {
    const Vec<Count> sums = running_sums(load(starts + c));
    store(starts + c, sums + before);
    before += shuffle<last_lane>(sums, sums);
  }
}

void fill_cells(const Grid& grid, const Key* keys, const Count* cells, std::size_t size) {
  Count* const starts = grid.starts;
  Key* const filled = grid.keys;
  in_stages<8>(
      0, size, [=](std::size_t i) { return cells[i]; },
      [=](std::size_t, Count cell) { return --starts[cell]; },
      [=](std::size_t i, Count place) { filled[place] = keys[i]; });
  for (std::size_t i = 0; i < window; ++i) filled[size + i] = last_key;
}

// The place of `probe` among the first `count` keys of a window. Keys after those are not below it.
[[gnu::always_inline]] inline Count place_in_window(const Key* keys, Count count, Key probe) {
  Count below = 0;
  Count not_above = window;
  unroll<window / width>([&](auto v) {
    const V neighbours = load(keys + v * width);
    below += count_greater(broadcast(probe), neighbours);
    not_above -= count_greater(neighbours, broadcast(probe));
  });
  return below + (not_above < count ? not_above : count);
}

// Looks up probes index(0) to index(size - 1).
template <class Index>
[[gnu::always_inline]] inline std::size_t look_up_each(const Grid& grid, const Key* probes, std::size_t size,
                                                       const Index& index, Count* places, Count* deferred) {
  const Count* const starts = grid.starts;
  const Key* const keys = grid.keys;
  std::size_t n_deferred = 0;
  for (std::size_t n = 0; n < size; ++n) {
    const std::size_t i = index(n);
    const std::size_t cell = places[i];
    const Count start = starts[cell];
    const Count count = starts[cell + 1] - start;
    if (count <= window) [[likely]] {
      places[i] = 2 * start + place_in_window(keys + start, count, probes[i]);
    } else if (count <= crowd) {
      Count place = 2 * start;
#pragma GCC unroll 1
      for (Count k = 0; k < count; k += window)
        place += place_in_window(keys + start + k, count - k, probes[i]);
      places[i] = place;
    } else {
      deferred[n_deferred++] = static_cast<Count>(i);
    }
  }
  return n_deferred;
}

std::size_t look_up(const Grid& grid, const Key* probes, std::size_t size, Count* places, Count* deferred) {
  return look_up_each(grid, probes, size, [](std::size_t n) { return n; }, places, deferred);
}

std::size_t look_up_fine(const Grid& grid, const Key* probes, std::size_t size, Count* places,
                         Count* deferred) {
  const Count* const starts = grid.starts;
  Count* const cells = deferred + size;
  std::size_t listed = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t cell = places[i];
    const Count start = starts[cell];
    places[i] = 2 * start;
    deferred[listed] = static_cast<Count>(i);
    cells[listed] = static_cast<Count>(cell);
    listed += starts[cell + 1] != start ? 1 : 0;
  }
  for (std::size_t n = 0; n < listed; ++n) places[deferred[n]] = cells[n];
  return look_up_each(
      grid, probes, listed, [deferred](std::size_t n) { return deferred[n]; }, places, deferred);
}

void look_up_exact(const Grid& grid, const Key* probes, std::size_t size, Count* places) {
  const Count* const ends = grid.starts;
  const Key lowest = grid.extent.lowest;
  const Key highest = grid.extent.highest;
  for (std::size_t i = 0; i < size; ++i) {
    const Key probe = probes[i];
    const std::ptrdiff_t cell = clamp(probe, lowest, highest) - lowest;
    places[i] = ends[cell - (probe <= highest)] + ends[cell - (probe < lowest)];
  }
}

}  // namespace

template <>
const PlaceTiles& tiles_for<PlaceTiles, ThisIsa>() {
  static constexpr PlaceTiles table{4 * width,  compare_all, extent_of,    cells_of,     count_cells,
                                    fill_cells, look_up,     look_up_fine, look_up_exact};
  return table;
}

}  // namespace hanbetsu
