// Which tables the tiles can read in place.
#pragma once

#include <cstddef>

#include "hanbetsu/data.hpp"

namespace hanbetsu {

inline bool is_real(Element element) { return element == Element::float64 || element == Element::float32; }

inline bool is_real_row_major(const Table& table) {
  return table.layout == Table::Layout::strided && table.feature_stride == 1 && table.row_stride > 0 &&
         is_real(table.element);
}

/// The address `count` float64 or float32 values on.
inline const void* advanced(const void* data, Element element, std::ptrdiff_t count) {
  if (element == Element::float32) return static_cast<const float*>(data) + count;
  return static_cast<const double*>(data) + count;
}

}  // namespace hanbetsu
