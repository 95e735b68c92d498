// The dot products among a few long, dense rows.
//
// Cutting such a square into columns would read every row from memory once for each cut. So it is cut by
// features: a band of all the rows stays in cache while they all meet.
#pragma once

#include <cstddef>
#include <span>

#include "svm/row.hpp"

namespace hanbetsu::svm {

constexpr bool are_few_and_long(std::size_t rows, std::size_t features) {
  return rows <= 512 && features >= 4096 && features >= 32 * rows;
}

/// Sets the cells of `out` on and above the diagonal, in whole strips.
template <class T>
void dots_by_features(std::span<const Row<T>> rows, T* out, std::size_t stride);

}  // namespace hanbetsu::svm
