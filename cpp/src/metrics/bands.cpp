#include "metrics/bands.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

namespace hanbetsu::metrics {
namespace {

// Rows are read and classified this many at a time, within the first-level cache.
constexpr std::size_t chunk_rows = 1024;
// A block gives each bin a few cache lines, so that collecting a band later is not all cache misses.
constexpr std::size_t block_rows_per_bin = 64;
constexpr std::size_t least_block_rows = 1 << 14;

const Scored& checked(const Scored& data) {
  check_scored(data);
  return data;
}

}  // namespace

Bands::Bands(const Scored& data, bool keep_rows)
    : splitters_(checked(data).scores),
      weights_(data.weights),
      block_rows_(std::max(least_block_rows, block_rows_per_bin * bins())),
      blocks_(divide_up(data.scores.size, block_rows_)),
      keys_(data.scores.size),
      rows_(keep_rows || !weights_.empty() ? data.scores.size : 0),
      starts_(blocks_ * (bins() + 1)) {
  std::vector<double> bin_weights(weights_.empty() ? 0 : blocks_ * bins());
  std::atomic<unsigned> seen = 0;
  parallel_blocks(keys_.size(), block_rows_, work_per_row, [&](Range block) {
    seen |= deal(data, block, weights_.empty() ? nullptr : &bin_weights[block.begin / block_rows_ * bins()]);
  });
  check_seen_labels(data, seen);
  add_up(bin_weights);
}

unsigned Bands::deal(const Scored& data, Range block, double* bin_weights) {
  const std::size_t size = block.size();
  const std::size_t padded = round_up(size, Splitters::group);
  const Scratch<Key> keys(padded);
  const Scratch<Bin> bin_of(padded);
  const Scratch<Row> next(bins());
  std::fill(keys.data() + size, keys.data() + padded, 0);
  std::fill_n(next.data(), bins(), 0);

  unsigned seen = 0;
  std::array<std::uint8_t, chunk_rows> flags{};
  for (std::size_t first = 0; first < size; first += chunk_rows) {
    const Range chunk{block.begin + first, std::min(block.end, block.begin + first + chunk_rows)};
    read_keys(data.scores, chunk, &keys[first]);
    seen |= read_flags(data, chunk, flags.data());
    splitters_.classify(&keys[first], flags.data(), chunk.size(), &bin_of[first]);
#pragma GCC unroll 4
    for (std::size_t i = first; i < first + chunk.size(); ++i) ++next[bin_of[i]];
  }

  Row* const starts = &starts_[block.begin / block_rows_ * (bins() + 1)];
  std::exclusive_scan(next.data(), next.data() + bins(), starts, static_cast<Row>(block.begin));
  starts[bins()] = static_cast<Row>(block.end);
  std::copy_n(starts, bins(), next.data());

  Key* const dealt = keys_.data();
  if (rows_.size() == 0) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < size; ++i) dealt[next[bin_of[i]]++] = keys[i];
    return seen;
  }
  for (std::size_t i = 0; i < size; ++i) {
    const Row position = next[bin_of[i]]++;
    dealt[position] = keys[i];
    rows_[position] = static_cast<Row>(block.begin + i);
  }
  if (bin_weights != nullptr) {
    for (std::size_t i = 0; i < size; ++i) bin_weights[bin_of[i]] += weights_[block.begin + i];
  }
  return seen;
}

void Bands::add_up(std::span<const double> bin_weights) {
  std::vector<Row> rows(bins());
  std::vector<double> weights(bins());
  for (std::size_t block = 0; block < blocks_; ++block) {
    const Row* const starts = &starts_[block * (bins() + 1)];
    for (std::size_t bin = 0; bin < rows.size(); ++bin) rows[bin] += starts[bin + 1] - starts[bin];
    if (bin_weights.empty()) continue;
    for (std::size_t bin = 0; bin < rows.size(); ++bin)
      weights[bin] += bin_weights[block * rows.size() + bin];
  }
  if (bin_weights.empty()) std::ranges::copy(rows, weights.begin());

  rows_before_.resize(size() + 1);
  weight_before_.resize(size() + 1);
  for (std::size_t band = 0; band < size(); ++band) {
    rows_before_[band + 1] = {rows_before_[band].negatives + rows[2 * band],
                              rows_before_[band].positives + rows[2 * band + 1]};
    weight_before_[band + 1] = {weight_before_[band].negatives + weights[2 * band],
                                weight_before_[band].positives + weights[2 * band + 1]};
  }
  check_total_weight(total_weight().both());
}

template <class T>
void Bands::copy(const Buffer<T>& from, std::size_t band, T* to) const {
  T* positives = to + rows_in(band).negatives;
  for (std::size_t block = 0; block < blocks_; ++block) {
    const Row* const starts = &starts_[block * (bins() + 1) + 2 * band];
    to = std::copy(from.data() + starts[0], from.data() + starts[1], to);
    positives = std::copy(from.data() + starts[1], from.data() + starts[2], positives);
  }
}

void Bands::copy_keys(std::size_t band, Key* keys) const { copy(keys_, band, keys); }

void Bands::copy_rows(std::size_t band, Row* rows) const { copy(rows_, band, rows); }

}  // namespace hanbetsu::metrics
