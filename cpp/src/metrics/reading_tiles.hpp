// Turning contiguous scores into keys, and labels into flags.
#pragma once

#include <cstddef>
#include <cstdint>

#include "hanbetsu/data.hpp"
#include "metrics/key.hpp"

namespace hanbetsu::metrics {

/// Bits that record which labels have been met.
enum SeenLabel : std::uint8_t { seen_positive = 1, seen_zero = 2, seen_minus_one = 4, seen_other = 8 };

/// What neighbouring keys do.
struct ChunkOrder {
  bool rises;
  bool falls;
  bool ties;
};

struct ChunkSums {
  std::size_t positives;
  std::size_t rows_after_positives;  ///< Summed over the positives.
};

struct ReadingTiles {
  /// Returns whether every score is a number.
  bool (*keys_of)(const void* scores, Element element, std::size_t size, Key* keys);
  /// flags[i] is 1 where the label is `positive`, else 0. Returns SeenLabel bits.
  unsigned (*flags_of)(const void* labels, Element element, std::size_t size, std::int64_t positive,
                       std::uint8_t* flags);
  ChunkOrder (*order_of)(const Key* keys, std::size_t size);
  /// For up to 65,535 flags.
  ChunkSums (*sums_of)(const std::uint8_t* flags, std::size_t size);
};

}  // namespace hanbetsu::metrics
