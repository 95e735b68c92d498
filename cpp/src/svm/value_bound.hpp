// How large a point's kernel values can be, and how far rounding can carry them.
//
// A dot product of m terms is off by at most (m / 2 + 1) epsilon |x| |z|, where m is at most the size of
// either row, and 2 |x| |z| <= |x|^2 + |z|^2.
#pragma once

#include <algorithm>
#include <cmath>

#include "svm/kernel_tiles.hpp"
#include "svm/panel.hpp"

namespace hanbetsu::svm {

/// |k(x, z)| <= magnitude(x) magnitude(z). In either precision, a term w k(x, z) of a sum is off by at most
/// epsilon |w| magnitude(x) magnitude(z) (rounding(x) + rounding(z)). For the RBF kernel, the value itself
/// may stand in place of the magnitudes.
struct ValueBound {
  double magnitude;
  double rounding;
};

inline ValueBound value_bound(KernelShape<double> shape, const Row<double>& row) {
  constexpr double fixed =
      most_narrow_terms / 4.0 + 4;  // Its half of the function, and of the sum over a tile.
  const double terms = row.size / 2.0 + 5;
  const double reach = shape.gamma * row.square + std::abs(shape.coef0);
  switch (shape.kind) {
    case Kernel::rbf:  // Values that are not negligible come from two rows that are near, or were measured
                       // directly.
      return {1, fixed + terms * std::min(shape.gamma * row.square, 4 * far_row<double>)};
    case Kernel::sigmoid:
      return {1, fixed + terms * reach / 2};
    case Kernel::polynomial:
      return {std::pow(reach, shape.degree / 2.0), fixed + terms * shape.degree / 2};
    default:
      return {std::sqrt(row.square), fixed + terms / 2};
  }
}

}  // namespace hanbetsu::svm
