// Class scores from the values of all pairs of three or more classes. scorer.cpp has the formulas.
// Value v of row r is at [v * stride + r], in and out.
#pragma once

#include <cstddef>

namespace hanbetsu::svm {

struct CouplingTiles {
  void (*vote)(const double* decisions, std::size_t n_classes, std::size_t stride, double* scores);
  void (*couple)(const double* log_odds, std::size_t n_classes, std::size_t rows, std::size_t stride,
                 double* log_posteriors);
};

}  // namespace hanbetsu::svm
