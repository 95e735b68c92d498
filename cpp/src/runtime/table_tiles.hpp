// Copying a block of any element type and strides into float64.
#pragma once

#include <cstddef>

#include "hanbetsu/data.hpp"

namespace hanbetsu {

/// `lines` runs of `length` values. Value k of line i is data[first + i * line_stride + k * value_stride].
struct SourceBlock {
  const void* data;
  Element element;
  std::ptrdiff_t first;
  std::size_t lines;
  std::size_t length;
  std::ptrdiff_t line_stride;
  std::ptrdiff_t value_stride;
};

/// Both write out[i * stride + k] = value - centre, and return whether every result is finite.
struct TableTiles {
  bool (*copy_centring_values)(const SourceBlock&, const double* centre_of_k, double* out,
                               std::size_t stride);
  bool (*copy_centring_lines)(const SourceBlock&, const double* centre_of_i, double* out, std::size_t stride);
};

}  // namespace hanbetsu
