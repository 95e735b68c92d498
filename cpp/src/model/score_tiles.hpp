// From a block of class scores to probabilities and labels.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hanbetsu {

/// Value v of row r is data[v * stride + r]. `stride` is a multiple of max_lanes<double>.
struct ScoreBlock {
  double* data;
  std::size_t values;
  std::size_t rows;
  std::size_t stride;
};

struct ScoreTiles {
  /// The first row with a value outside [lowest, highest] or with no value of at least `lowest_best`, or
  /// `rows` if there is none.
  std::size_t (*first_fault)(ScoreBlock, double lowest, double highest, double lowest_best);
  /// Both work in place, and bring as many numbers from `destination` on into the cache.
  void (*softmax)(ScoreBlock, const double* destination);
  void (*log_softmax)(ScoreBlock, const double* destination);
  /// Each row's largest value; the first of equals.
  void (*pick_largest)(ScoreBlock, std::int32_t* classes);
  /// Each row's least expected cost; the first of equals. `costs` is row-major, row = true class.
  void (*pick_cheapest)(ScoreBlock probabilities, const double* costs, std::int32_t* classes);
  /// out[r * values + v] is value v of row r.
  void (*write_rows)(ScoreBlock, double* out);
};

}  // namespace hanbetsu
