// Linear forms of a block of rows, laid out as scorer.hpp describes.
#pragma once

#include <cstddef>

#include "model/scorer.hpp"
#include "runtime/matrix.hpp"

namespace hanbetsu {

struct ScoreTarget {
  double* data;
  std::size_t stride;

  [[nodiscard]] double* row(std::size_t value) const { return data + value * stride; }
};

/// Value k is constants[k] + coefficients[k] . (x - centre).
void linear_forms(ConstMatrixView coefficients, const double* constants, const double* centre,
                  const Table& table, Range rows, ScoreTarget out);

/// How many rows to hand to it at a time.
std::size_t linear_block_rows(std::size_t forms);

}  // namespace hanbetsu
