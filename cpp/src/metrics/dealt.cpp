#include "metrics/dealt.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

#include "metrics/place.hpp"
#include "runtime/prefetch.hpp"
#include "runtime/stages.hpp"

namespace hanbetsu::metrics {
namespace {

// A block gives each bin a few cache lines, so that collecting a band later is not all cache misses.
constexpr std::size_t block_rows_per_bin = 128;
constexpr std::size_t least_block_rows = 1 << 14;
template <class T>
constexpr std::size_t per_cache_line = 64 / sizeof(T);
// While one block's part of a band is copied, the part this many blocks ahead is fetched.
constexpr std::size_t blocks_ahead = 2;

template <class T>
void prefetch_all(const T* first, const T* last) {
  for (; first < last; first += per_cache_line<T>) prefetch(first);
}

// Appends value_of(i) to the bin of each row i. There are too many bins for the hardware to foresee their
// next cache lines, so those are fetched here; `to` has room for one line more.
template <class T, class Value>
void scatter(const Bin* bin_of, std::size_t size, Row* next, T* to, const Value& value_of) {
  in_stages<8>(
      0, size, [=](std::size_t i) { return bin_of[i]; }, [=](std::size_t, Bin bin) { return next[bin]++; },
      [&](std::size_t i, Row place) {
        prefetch(to + place + per_cache_line<T>);
        to[place] = value_of(i);
      });
}

}  // namespace

DealtRows::DealtRows(const Scored& data, std::size_t bands, bool keep_origins)
    : weights_(data.weights),
      band_rows_(bands),
      block_rows_(std::max(least_block_rows, block_rows_per_bin * bins())),
      blocks_(divide_up(data.scores.size, block_rows_)),
      keys_(data.scores.size + per_cache_line<Key>),
      origins_(keep_origins || !weights_.empty() ? data.scores.size + per_cache_line<Row> : 0),
      starts_(blocks_ * (bins() + 1)) {}

Deal deal(const Scored& data, bool keep_origins) {
  const Splitters splitters(data.scores);
  const auto rows = std::make_shared<DealtRows>(data, splitters.bands(), keep_origins);
  const bool weighted = !data.weights.empty();
  std::vector<std::vector<double>> block_weights(weighted ? rows->blocks_ : 0,
                                                 std::vector<double>(rows->bins()));
  std::atomic<unsigned> seen = 0;
  parallel_blocks(data.scores.size, rows->block_rows_, work_per_row, [&](Range block) {
    seen |= rows->deal_block(data, splitters, block,
                             weighted ? block_weights[block.begin / rows->block_rows_].data() : nullptr);
  });
  check_seen_labels(data, seen);
  rows->count_rows();

  Bands bands(rows);
  for (std::size_t band = 0; band < splitters.bands(); ++band) {
    Weight weight;
    for (const std::vector<double>& bins : block_weights)
      weight = weight + Weight{bins[2 * band], bins[2 * band + 1]};
    bands.append(rows->band_rows_[band], weighted ? std::optional(weight) : std::nullopt,
                 splitters.only_key(band));
  }
  return {std::move(bands), rows};
}

unsigned DealtRows::deal_block(const Scored& data, const Splitters& splitters, Range block,
                               double* bin_weights) {
  const std::size_t size = block.size();
  const Scratch<Key> keys(size);
  const Scratch<Bin> bin_of(size);
  const Scratch<Row> next(bins());
  std::fill_n(next.data(), bins(), 0);

  const auto bin_at = [&](std::size_t i) { return bin_of[i]; };
  unsigned seen = 0;
  std::array<std::uint8_t, chunk_rows> flags;
  for (std::size_t first = 0; first < size; first += chunk_rows) {
    const Range chunk{block.begin + first, std::min(block.end, block.begin + first + chunk_rows)};
    read_keys(data.scores, chunk, &keys[first]);
    seen |= read_flags(data, chunk, flags.data());
    splitters.classify(&keys[first], flags.data(), chunk.size(), &bin_of[first]);
    Lookahead::Stream ahead = ahead_of(data.scores, chunk);
    in_stages<8>(first, first + chunk.size(), bin_at, [&](std::size_t i, Bin bin) {
      if (i % asking_steps == 0) ahead();
      ++next[bin];
    });
  }

  Row* const starts = &starts_[block.begin / block_rows_ * (bins() + 1)];
  std::exclusive_scan(next.data(), next.data() + bins(), starts, static_cast<Row>(block.begin));
  starts[bins()] = static_cast<Row>(block.end);
  std::copy_n(starts, bins(), next.data());
  scatter(bin_of.data(), size, next.data(), keys_.data(), [&](std::size_t i) { return keys[i]; });
  if (origins_.size() > 0) {
    std::copy_n(starts, bins(), next.data());
    scatter(bin_of.data(), size, next.data(), origins_.data(),
            [&](std::size_t i) { return static_cast<Row>(block.begin + i); });
  }
  if (bin_weights != nullptr) {
    in_stages<8>(0, size, bin_at,
                 [&](std::size_t i, Bin bin) { bin_weights[bin] += weights_[block.begin + i]; });
  }
  return seen;
}

void DealtRows::count_rows() {
  for (std::size_t block = 0; block < blocks_; ++block) {
    const Row* starts = &starts_[block * (bins() + 1)];
    for (Rows& rows : band_rows_) {
      rows = rows + Rows{starts[1] - starts[0], starts[2] - starts[1]};
      starts += 2;
    }
  }
}

template <class T>
void DealtRows::copy(const Buffer<T>& from, std::size_t band, T* to) const {
  const auto starts_in = [&](std::size_t block) {
    return &starts_[std::min(block, blocks_ - 1) * (bins() + 1) + 2 * band];
  };
  T* positives = to + band_rows_[band].negatives;
  for (std::size_t block = 0; block < blocks_; ++block) {
    prefetch(starts_in(block + 2 * blocks_ahead));
    const Row* const later = starts_in(block + blocks_ahead);
    prefetch_all(from.data() + later[0], from.data() + later[2]);
    const Row* const starts = starts_in(block);
    to = std::copy(from.data() + starts[0], from.data() + starts[1], to);
    positives = std::copy(from.data() + starts[1], from.data() + starts[2], positives);
  }
}

void DealtRows::copy_keys(std::size_t band, Key* keys) const { copy(keys_, band, keys); }

void DealtRows::copy_origins(std::size_t band, Row* origins) const { copy(origins_, band, origins); }

std::uint64_t DealtRows::twice_wins(std::size_t band) const {
  const Rows rows = band_rows_[band];
  const Scratch<Key> keys(rows.both());
  copy_keys(band, keys.data());
  return count_twice_wins({keys.data(), rows.negatives}, {keys.data() + rows.negatives, rows.positives});
}

// Placing a band's keys among themselves gives each the middle position of its ties in sorted order, from 1
// to the number of rows. Each row leaves its key and adds its weight there.
void DealtRows::tally(std::size_t band, Key* keys, Weight* weights) const {
  const Rows rows = band_rows_[band];
  const std::size_t size = rows.both();
  const Scratch<Key> own_keys(size);
  const Scratch<std::uint32_t> places(size);
  copy_keys(band, own_keys.data());
  place({own_keys.data(), size}, {own_keys.data(), size}, places.data());

  std::fill_n(weights, size + 1, Weight{});
  const auto add_rows = [&](const auto& weight_of) {
    const auto add = [&](Range members, double Weight::* side) {
      in_stages<8>(
          members.begin, members.end, [&](std::size_t i) { return (places[i] + 1) / 2; },
          [&](std::size_t i, std::size_t position) {
            keys[position] = own_keys[i];
            weights[position].*side += weight_of(i);
          });
    };
    add({0, rows.negatives}, &Weight::negatives);
    add({rows.negatives, size}, &Weight::positives);
  };
  if (weights_.empty()) return add_rows([](std::size_t) { return 1.0; });

  // Fetched in a loop of their own, many weights are on their way from memory at once.
  const Scratch<Row> origins(size);
  const Scratch<double> own_weights(size);
  copy_origins(band, origins.data());
  std::transform(origins.data(), origins.data() + size, own_weights.data(),
                 [all = weights_](Row row) { return all[row]; });
  add_rows([&](std::size_t i) { return own_weights[i]; });
}

std::size_t DealtRows::write_steps(std::size_t band, Key* keys, Weight* flagged) const {
  tally(band, keys, flagged);
  const std::size_t positions = band_rows_[band].both();
  std::size_t size = 0;
  Weight sum;
  in_stages(
      1, positions + 1, [=](std::size_t position) { return flagged[position]; },
      [&](std::size_t position, Weight weight) {
        keys[size + 1] = keys[position];
        flagged[size + 1] = sum = sum + weight;
        size += weight.both() > 0 ? 1 : 0;
      });
  return size;
}

}  // namespace hanbetsu::metrics
