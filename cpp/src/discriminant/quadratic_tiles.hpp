// Quadratic forms of a block of centred rows. Vectors run along the rows, so a row's result does not depend
// on its neighbours.
#pragma once

#include <cstddef>

#include "runtime/lookahead.hpp"

namespace hanbetsu {

/// out[i] = constant + factor * |whitener * x_i - shift|^2, with the features x rows matrix x packed as in
/// runtime/dense_tiles.hpp, and the whitener square, row-major and 0 above the diagonal.
struct QuadraticBlock {
  const double* whitener;
  const double* shift;
  std::size_t features;
  const double* panels;
  std::size_t rows;
  double constant;
  double factor;
  double* out;
};

struct QuadraticTiles {
  void (*quadratic)(const QuadraticBlock&, Lookahead&);
};

}  // namespace hanbetsu
