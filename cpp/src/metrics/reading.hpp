// Reading and checking the caller's scores and labels, a block at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "hanbetsu/metrics.hpp"
#include "metrics/key.hpp"
#include "metrics/reading_tiles.hpp"
#include "runtime/lookahead.hpp"
#include "runtime/range.hpp"

namespace hanbetsu::metrics {

/// Row numbers and counts are 32-bit, and twice the number of pairs then fits 64 bits.
using Row = std::uint32_t;
inline constexpr std::size_t most_rows = std::numeric_limits<Row>::max();

/// Rows are read this many at a time, so that they stay in the first-level cache.
inline constexpr std::size_t chunk_rows = 512;

inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// Refuses labels and `values` that are empty, too many, or of different lengths.
void check_lengths(std::size_t labels, std::size_t values, const char* values_name);

/// Checks the lengths and the weights. Scores and labels are checked as they are read.
void check_scored(const Scored& data);

/// Refuses weights on behalf of `what`, which takes none.
void check_unweighted(const Scored& data, const char* what);

/// Refuses a sum of weights that leaves no room to work in.
void check_total_weight(double total);

/// Refuses more classes than a K x K result can be made for.
void check_class_count(std::size_t n_classes);

/// The same, and refuses a matrix that is not K x K.
void check_matrix(std::size_t cells, std::size_t n_classes);

[[noreturn]] void refuse_class(std::int32_t code, std::size_t n_classes, std::size_t row);

inline std::size_t checked_class(std::int32_t code, std::size_t n_classes, std::size_t row) {
  const auto index = static_cast<std::size_t>(code);
  if (index >= n_classes) refuse_class(code, n_classes, row);
  return index;
}

/// Refuses NaN by row.
void read_keys(const Column& scores, Range rows, Key* keys);

/// For a loop over the chunk's rows to call every so many steps, which fetches the scores of a later chunk.
inline constexpr std::size_t asking_steps = cache_line / sizeof(double);
Lookahead::Stream ahead_of(const Column& scores, Range chunk);

/// The keys of scattered rows. A NaN gets some key, and is left for read_keys to refuse.
void read_keys_at(const Column& scores, std::span<const Row> rows, Key* keys);

inline Key read_key(const Column& scores, std::size_t row) {
  Key key = 0;
  read_keys(scores, {row, row + 1}, &key);
  return key;
}

/// flags[i] is 1 where the label is `positive`, else 0. Returns SeenLabel bits.
unsigned read_flags(const Column& labels, std::int64_t positive, Range rows, std::uint8_t* flags);

inline unsigned read_flags(const Scored& data, Range rows, std::uint8_t* flags) {
  return read_flags(data.labels, data.positive.value_or(1), rows, flags);
}

/// Refuses labels that do not say which class is positive. `seen` has the bits of every row.
void check_seen_labels(const Scored& data, unsigned seen);

/// The scores behind keys, rounded if they are integers above 2^53.
void scores_of(const Key* keys, std::size_t size, Element element, double* scores);

/// The bits of the integer score behind a key.
inline std::uint64_t integer_score_of(Key key, Element element) {
  return ~static_cast<std::uint64_t>(key) ^ (element == Element::uint64 ? sign_bit : 0);
}

}  // namespace hanbetsu::metrics
