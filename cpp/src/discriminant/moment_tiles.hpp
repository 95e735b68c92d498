// Centring a group of one class's rows on their own mean.
#pragma once

#include <cstddef>

namespace hanbetsu {

/// Each row is read up to `columns` rounded up to a vector; what lies past its features is ignored.
struct RowGroup {
  const void* const* rows;
  std::size_t count;
  std::size_t columns;
  const double* weights;  ///< Null if all are 1.
  const double* roots;    ///< Of the weights.
  double weight;          ///< Their sum.
  double earlier_weight;  ///< Of the class's rows so far.
  const double* anchor;
};

struct MomentTiles {
  /// Both write count + 1 rows, packed as in runtime/dense_tiles.hpp: sqrt(w) (x - mean of the group), then
  /// the bridge to the earlier rows (see merge.cpp). They move `offset` to the mean of all.
  void (*centre_float64)(const RowGroup&, double* offset, double* panels);
  void (*centre_float32)(const RowGroup&, double* offset, double* panels);
};

}  // namespace hanbetsu
