#include "metrics/splitters.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "metrics/random.hpp"
#include "metrics/reading.hpp"

namespace hanbetsu::metrics {
namespace {

// A band of this many rows and its grid stay in the second-level cache.
constexpr std::size_t band_rows = 1 << 14;
// Enough bands to share among threads and to follow a skewed distribution, yet few enough to write at once.
constexpr std::size_t fewest_bands = 16;
constexpr std::size_t most_bands = 2048;
constexpr std::size_t samples_per_band = 16;
// A key that the sample holds this often gets its own band.
constexpr std::size_t common = 4;
static_assert(2 * (2 * most_bands * samples_per_band / common + 1) <= std::numeric_limits<Bin>::max());

std::vector<Key> sorted_sample(const Column& scores, std::size_t size) {
  std::vector<Key> sample(size);
  Random random(scores.size);
  const std::size_t stretch = scores.size / size;
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t row = i * scores.size / size + random.below(stretch);
    read_keys(scores, {row, row + 1}, &sample[i]);
  }
  std::ranges::sort(sample);
  return sample;
}

std::vector<Key> cut(const std::vector<Key>& sample) {
  std::vector<Key> last_keys;
  auto band = sample.begin();
  for (auto run = sample.begin(); run != sample.end();) {
    const Key key = *run;
    const auto next = std::find_if(run, sample.end(), [&](Key other) { return other != key; });
    const bool alone = static_cast<std::size_t>(next - run) >= common;
    const bool full = static_cast<std::size_t>(next - band) >= samples_per_band && next != sample.end();
    const bool gap_before =
        last_keys.empty() ? key > std::numeric_limits<Key>::min() : key - 1 > last_keys.back();
    if (alone && gap_before) last_keys.push_back(key - 1);
    if (alone || full) {
      last_keys.push_back(key);
      band = next;
    }
    run = next;
  }
  return last_keys;
}

}  // namespace

Splitters::Splitters(const Column& scores) {
  if (scores.size <= band_rows) return;
  const std::size_t wanted = std::clamp(std::bit_ceil(scores.size / band_rows), fewest_bands, most_bands);
  last_keys_ = cut(sorted_sample(scores, wanted * samples_per_band));
  depth_ = static_cast<unsigned>(std::bit_width(last_keys_.size()));
  const std::size_t leaves = std::size_t{1} << depth_;
  tree_.assign(leaves, std::numeric_limits<std::uint64_t>::max());
  for (std::size_t rank = 1; rank <= last_keys_.size(); ++rank) {
    const std::size_t node = (leaves + rank) >> (std::countr_zero(rank) + 1);
    tree_[node] = static_cast<std::uint64_t>(last_keys_[rank - 1]) ^ sign_bit;
  }
}

std::optional<Key> Splitters::only_key(std::size_t band) const {
  if (band == last_keys_.size()) return {};
  const Key first = band == 0 ? std::numeric_limits<Key>::min() : last_keys_[band - 1] + 1;
  return first == last_keys_[band] ? std::optional(first) : std::nullopt;
}

// Several searches run side by side, free of branches. Unsigned comparison lets a step be an add with carry.
void Splitters::classify(const Key* keys, const std::uint8_t* flags, std::size_t size, Bin* bins) const {
  const std::uint64_t* const tree = tree_.data();
  const unsigned depth = depth_;
  const std::size_t leaves = std::size_t{1} << depth;
  for (std::size_t first = 0; first < size; first += group) {
    std::array<std::uint64_t, group> sought;
    std::array<std::size_t, group> nodes;
    for (std::size_t i = 0; i < group; ++i) {
      sought[i] = static_cast<std::uint64_t>(keys[first + i]) ^ sign_bit;
      nodes[i] = 1;
    }
    for (unsigned level = 0; level < depth; ++level) {
      for (std::size_t i = 0; i < group; ++i) nodes[i] = 2 * nodes[i] + (tree[nodes[i]] < sought[i] ? 1 : 0);
    }
    for (std::size_t i = 0; i < group; ++i) {
      bins[first + i] = static_cast<Bin>(2 * (nodes[i] - leaves) + flags[first + i]);
    }
  }
}

}  // namespace hanbetsu::metrics
