// Linear and quadratic forms of a block of centred rows. Vectors run along the rows and each sum is taken in
// the order of the features, so a row's result does not depend on its neighbours.
#pragma once

#include <cstddef>

namespace hanbetsu {

/// out[k * out_stride + i] += sum over j of coefficients[k * coefficient_stride + j] * x[j * x_stride + i].
/// Both strides of rows leave room for whole vectors.
struct LinearBlock {
  const double* coefficients;
  std::size_t coefficient_stride;
  std::size_t forms;
  std::size_t features;
  const double* x;
  std::size_t x_stride;
  std::size_t rows;
  double* out;
  std::size_t out_stride;
};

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

struct DiscriminantTiles {
  void (*add_linear)(const LinearBlock&);
  void (*quadratic)(const QuadraticBlock&);
};

}  // namespace hanbetsu
