// Centring a group of one class's rows, for a product that adds them to the class's scatter.
//
// Let the group have weight n and mean g, and the class's earlier rows weight N and mean m. The scatter grows
// by
//   sum of w (x - g)(x - g)' + n N / (N + n) (g - m)(g - m)'
//   = sum of w (x - m)(x - m)' - n n / (N + n) (g - m)(g - m)'.
// The second form needs no pass to find g first, and while n <= N it cancels at most one bit.
#pragma once

#include <cstddef>

#include "runtime/lookahead.hpp"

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
  double* offset;  ///< Of their mean from the anchor. It is moved to the mean of all.
  double* square;  ///< The scatter, padded to whole vectors.
  std::size_t stride;
};

struct MomentTiles {
  /// Both write count + 1 rows, packed as in runtime/dense_tiles.hpp: the root of the last term above, whose
  /// sign they return, and then the centred rows. They add to the square what a product of those
  /// `below_blocks` leaves out, in a folded form.
  double (*centre_float64)(const RowGroup&, double* panels, Lookahead&);
  double (*centre_float32)(const RowGroup&, double* panels, Lookahead&);
  /// Ends that form.
  void (*unfold)(double* square, std::size_t stride, std::size_t columns);
};

}  // namespace hanbetsu
