// Cutting the keys into bands of about equal size, by the quantiles of a sample.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "hanbetsu/data.hpp"
#include "metrics/key.hpp"
#include "metrics/place_tiles.hpp"

namespace hanbetsu::metrics {

/// Up to this many rows are not worth cutting.
inline constexpr std::size_t one_band_rows = 1 << 14;

/// 2 * band for a negative row, and one more for a positive.
using Bin = std::uint16_t;

class Splitters {
 public:
  /// The bands depend on the scores alone. A score that many rows share gets a band to itself.
  explicit Splitters(const Column& scores);

  [[nodiscard]] std::size_t bands() const { return bands_; }
  /// The only key that the band can hold, if it is that narrow.
  [[nodiscard]] std::optional<Key> only_key(std::size_t band) const;

  /// Takes up to chunk_rows rows.
  void classify(const Key* keys, const std::uint8_t* flags, std::size_t size, Bin* bins) const;

 private:
  void index_bands();
  void search(const Key* keys, const std::uint16_t* rows, std::size_t size, Bin* bins) const;

  std::size_t bands_ = 1;
  std::vector<Key> last_keys_;  // The highest key of each band, padded for the search.
  Grid grid_ = {};
  std::vector<std::uint16_t> first_bands_;  // For each cell of the grid, the first band that reaches into it.
  std::size_t first_stride_ = 0;            // Of a binary search among the bands of any one cell.
};

}  // namespace hanbetsu::metrics
