// Cutting the keys into bands of about equal size, by the quantiles of a sample.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "hanbetsu/data.hpp"
#include "metrics/key.hpp"

namespace hanbetsu::metrics {

/// 2 * band for a negative row, and one more for a positive.
using Bin = std::uint16_t;

class Splitters {
 public:
  /// The bands depend on the scores alone. A score that many rows share gets a band to itself.
  explicit Splitters(const Column& scores);

  [[nodiscard]] std::size_t bands() const { return last_keys_.size() + 1; }
  /// The only key that the band can hold, if it is that narrow.
  [[nodiscard]] std::optional<Key> only_key(std::size_t band) const;

  /// Rows are classified in groups of this many, so the buffers must be padded to it.
  static constexpr std::size_t group = 8;
  void classify(const Key* keys, const std::uint8_t* flags, std::size_t size, Bin* bins) const;

 private:
  std::vector<Key> last_keys_;       // The highest key of each band but the last.
  std::vector<std::uint64_t> tree_;  // The same as a search tree: node i has children 2i and 2i + 1.
  unsigned depth_ = 0;
};

}  // namespace hanbetsu::metrics
