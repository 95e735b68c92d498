#include "metrics/splitters.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "metrics/place.hpp"
#include "metrics/random.hpp"
#include "metrics/reading.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/stages.hpp"

namespace hanbetsu::metrics {
namespace {

// Ranking a band slows as it outgrows the cache, and dealing slows with the number of bands. The two balance
// near sqrt(rows) / 8 bands.
constexpr double root_rows_per_band = 8;
constexpr std::size_t most_bands = 2048;
constexpr std::size_t samples_per_band = 16;
// A key that the sample holds this often gets its own band.
constexpr std::size_t common = 4;
// Enough for a smooth distribution to end at most one band in any cell.
constexpr std::size_t cells_per_band = 16;
// Searches run side by side, so that none waits for its own loads.
constexpr std::size_t searches_at_once = 6;
static_assert(2 * (2 * most_bands * samples_per_band / common + 1) <= std::numeric_limits<Bin>::max());

std::vector<Key> sorted_sample(const Column& scores, std::size_t size) {
  Random random(scores.size);
  std::vector<Row> rows(size);
  for (std::size_t i = 0; i < size; ++i)
    rows[i] = static_cast<Row>(i * scores.size / size + random.below(scores.size / size));
  std::vector<Key> sample(size);
  read_keys_at(scores, rows, sample.data());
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
  if (scores.size <= one_band_rows) return;
  const std::size_t wanted =
      std::min(static_cast<std::size_t>(std::sqrt(scores.size) / root_rows_per_band), most_bands);
  last_keys_ = cut(sorted_sample(scores, wanted * samples_per_band));
  bands_ = last_keys_.size() + 1;
  index_bands();
  last_keys_.resize(bands_ + 2 * first_stride_, std::numeric_limits<Key>::max());
}

void Splitters::index_bands() {
  const PlaceTiles& tile = tiles<PlaceTiles>();
  grid_ = lay_out(tile.extent_of(last_keys_.data(), last_keys_.size()), cells_per_band * bands_);
  std::vector<std::uint32_t> cells(last_keys_.size());
  tile.cells_of(grid_, last_keys_.data(), cells.size(), cells.data());
  if (cells.size() > 2 && cells[2] == 0) {
    refine_start(grid_, cells_per_band * bands_);
    tile.cells_of(grid_, last_keys_.data(), cells.size(), cells.data());
  }
  first_bands_.resize(grid_.cells);
  for (const std::uint32_t cell : cells) ++first_bands_[cell];
  first_stride_ = std::bit_floor(std::ranges::max(first_bands_) - std::size_t{1});
  std::exclusive_scan(first_bands_.begin(), first_bands_.end(), first_bands_.begin(), std::uint16_t{0});
}

std::optional<Key> Splitters::only_key(std::size_t band) const {
  if (band + 1 == bands_) return {};
  const Key first = band == 0 ? std::numeric_limits<Key>::min() : last_keys_[band - 1] + 1;
  return first == last_keys_[band] ? std::optional(first) : std::nullopt;
}

// Most keys belong to the first band of their cell or the next. The others are listed, and searched for.
void Splitters::classify(const Key* keys, const std::uint8_t* flags, std::size_t size, Bin* bins) const {
  if (bands_ == 1) {
    std::copy_n(flags, size, bins);
    return;
  }
  std::array<std::uint32_t, chunk_rows> cells;
  tiles<PlaceTiles>().cells_of(grid_, keys, size, cells.data());
  const Key* const last_keys = last_keys_.data();
  const std::uint16_t* const first_bands = first_bands_.data();
  std::array<std::uint16_t, chunk_rows + searches_at_once> further;
  std::size_t n_further = 0;
  const auto classify_all = [&](auto list_further) {
    in_stages<8>(
        0, size,
        [&](std::size_t i) {
          const std::size_t first = first_bands[cells[i]];
          bins[i] = static_cast<Bin>(2 * (first + (last_keys[first] < keys[i] ? 1 : 0)) + flags[i]);
          return list_further && last_keys[first + 1] < keys[i];
        },
        [&](std::size_t i, bool lies_further) {
          if (list_further) further[n_further] = static_cast<std::uint16_t>(i);
          n_further += lies_further ? 1 : 0;
        });
  };
  if (first_stride_ == 0) return classify_all(std::false_type{});
  classify_all(std::true_type{});
  if (n_further == 0) return;
  std::fill_n(&further[n_further], searches_at_once, further[n_further - 1]);
  search(keys, further.data(), n_further, bins);
}

void Splitters::search(const Key* keys, const std::uint16_t* rows, std::size_t size, Bin* bins) const {
  for (std::size_t first = 0; first < size; first += searches_at_once, rows += searches_at_once) {
    std::array<Key, searches_at_once> sought;
    std::array<const Key*, searches_at_once> passed;  // The end of a band that the key lies beyond.
    for (std::size_t i = 0; i < searches_at_once; ++i) {
      sought[i] = keys[rows[i]];
      passed[i] = &last_keys_[bins[rows[i]] / 2 - 1];
    }
    for (std::size_t stride = first_stride_; stride > 0; stride /= 2) {
      for (std::size_t i = 0; i < searches_at_once; ++i) {
        const Key* const ahead = passed[i] + stride;
        passed[i] = *ahead < sought[i] ? ahead : passed[i];
      }
    }
    for (std::size_t i = 0; i < searches_at_once; ++i) {
      bins[rows[i]] = static_cast<Bin>(2 * (passed[i] + 1 - last_keys_.data()) + bins[rows[i]] % 2);
    }
  }
}

}  // namespace hanbetsu::metrics
