#include "metrics/reading.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <type_traits>

#include "runtime/checks.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/element.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu::metrics {
namespace {

// Calls body(values, offset, count) for packed chunks of the values at row_at(0) to row_at(size - 1).
template <class RowAt, class Body>
void pack(const Column& column, std::size_t size, const RowAt& row_at, const Body& body) {
  with_element(column.element, column.data, [&]<class T>(const T* data) {
    std::array<T, chunk_rows> packed;
    for (std::size_t offset = 0; offset < size; offset += chunk_rows) {
      const std::size_t count = std::min(chunk_rows, size - offset);
      for (std::size_t i = 0; i < count; ++i)
        packed[i] = data[static_cast<std::ptrdiff_t>(row_at(offset + i)) * column.stride];
      body(packed.data(), offset, count);
    }
  });
}

// The same for a range of rows, which is not copied if it is contiguous.
template <class Body>
void for_each_stretch(const Column& column, Range rows, const Body& body) {
  if (column.stride != 1)
    return pack(column, rows.size(), [&](std::size_t i) { return rows.begin + i; }, body);
  body(with_element(column.element, column.data,
                    [&](const auto* data) -> const void* { return data + rows.begin; }),
       0, rows.size());
}

template <class Float, class Int>
double float_of(Key key) {
  const auto narrow = static_cast<Int>(key);
  const Int above_zero = narrow >> std::numeric_limits<Int>::digits;  // All ones or none.
  const Int magnitude = (narrow ^ above_zero) - above_zero;
  return std::bit_cast<Float>(magnitude | (-narrow & std::numeric_limits<Int>::min()));
}

[[noreturn]] void refuse_nan(const Key* keys, Element element, std::size_t first_row, std::size_t size) {
  const Key* found = std::find_if(keys, keys + size, [&](Key key) {
    double score = 0;
    scores_of(&key, 1, element, &score);
    return std::isnan(score);
  });
  refuse("The score is NaN at row ", first_row + static_cast<std::size_t>(found - keys),
         " (counting from 0). Remove that row, or give it a score.");
}

}  // namespace

void check_lengths(std::size_t labels, std::size_t values, const char* values_name) {
  if (labels != values) {
    refuse("y_true and ", values_name, " have inconsistent numbers of samples: ", labels, " and ", values,
           ". Give one of each per row.");
  }
  if (labels == 0) refuse("y_true is empty. A metric needs at least one row.");
  if (labels > most_rows) {
    refuse("y_true has ", labels, " rows, and one call takes at most ", most_rows, ". Use hanbetsu.dask.");
  }
}

void check_scored(const Scored& data) {
  check_lengths(data.labels.size, data.scores.size, "the scores");
  if (!data.weights.empty()) check_weights(data.weights, data.labels.size);
}

void check_unweighted(const Scored& data, const char* what) {
  if (!data.weights.empty()) refuse(what, " takes no weights. Repeat the rows instead.");
}

void check_total_weight(double total) {
  if (!std::isfinite(2 * total)) {
    refuse("The sum of sample_weight is too large for float64. Divide the weights by a constant.");
  }
}

void check_class_count(std::size_t n_classes) {
  if (n_classes == 0 || n_classes > most_tabled_classes) {
    refuse("There are ", n_classes, " classes, and a table of class against class takes from 1 to ",
           most_tabled_classes, ". Check that the labels are classes, not scores or row numbers.");
  }
}

void check_matrix(std::size_t cells, std::size_t n_classes) {
  check_class_count(n_classes);
  if (cells != n_classes * n_classes)
    refuse("The confusion matrix must be ", n_classes, " x ", n_classes, ".");
}

void refuse_class(std::int32_t code, std::size_t n_classes, std::size_t row) {
  refuse("Row ", row, " has class ", code, ". Classes must be from 0 to ", n_classes - 1, ".");
}

void read_keys(const Column& scores, Range rows, Key* keys) {
  const auto keys_of = tiles<ReadingTiles>().keys_of;
  for_each_stretch(scores, rows, [&](const void* values, std::size_t offset, std::size_t size) {
    if (!keys_of(values, scores.element, size, keys + offset)) {
      refuse_nan(keys + offset, scores.element, rows.begin + offset, size);
    }
  });
}

Lookahead::Stream ahead_of(const Column& scores, Range chunk) {
  const std::size_t later = chunk.end + chunk_rows;
  if (scores.stride != 1 || later + chunk_rows > scores.size)
    return {static_cast<const std::byte*>(scores.data), 0};
  return with_element(scores.element, scores.data, [&](const auto* data) -> Lookahead::Stream {
    return {reinterpret_cast<const std::byte*>(data + later), asking_steps * sizeof *data};
  });
}

void read_keys_at(const Column& scores, std::span<const Row> rows, Key* keys) {
  const auto keys_of = tiles<ReadingTiles>().keys_of;
  pack(
      scores, rows.size(), [&](std::size_t i) { return rows[i]; },
      [&](const void* values, std::size_t offset, std::size_t size) {
        keys_of(values, scores.element, size, keys + offset);
      });
}

unsigned read_flags(const Column& labels, std::int64_t positive, Range rows, std::uint8_t* flags) {
  const auto flags_of = tiles<ReadingTiles>().flags_of;
  unsigned seen = 0;
  for_each_stretch(labels, rows, [&](const void* values, std::size_t offset, std::size_t size) {
    seen |= flags_of(values, labels.element, size, positive, flags + offset);
  });
  return seen;
}

void check_seen_labels(const Scored& data, unsigned seen) {
  const unsigned negatives = seen & ~unsigned{seen_positive};
  if (data.positive || negatives == 0 || negatives == seen_zero || negatives == seen_minus_one) return;
  throw UnknownPositiveClass();
}

void scores_of(const Key* keys, std::size_t size, Element element, double* scores) {
  if (element == Element::float64) {
    std::transform(keys, keys + size, scores, [](Key key) { return float_of<double, std::int64_t>(key); });
  } else if (element == Element::float32) {
    std::transform(keys, keys + size, scores, [](Key key) { return float_of<float, std::int32_t>(key); });
  } else {
    std::transform(keys, keys + size, scores, [&](Key key) {
      const std::uint64_t bits = integer_score_of(key, element);
      return element == Element::uint64 ? static_cast<double>(bits)
                                        : static_cast<double>(static_cast<std::int64_t>(bits));
    });
  }
}

}  // namespace hanbetsu::metrics
