// Second-order SMO (Fan, Chen and Lin, 2005) on a block whose kernel matrix is at hand.
#pragma once

#include <cstddef>

namespace hanbetsu::svm {

/// The most variables in a block: a variable's number rides in the low bits of its score.
inline constexpr std::size_t largest_smo_block = 2048;

/// Some variables of the dual problem (see dual.hpp), with all the others held fixed.
template <class T>
struct Block {
  std::size_t size;
  std::size_t stride;  ///< `size` padded to max_lanes<T>.
  const T* kernel;     ///< size x stride, finite in the padding.
  const double* lower;
  const double* upper;
  double* beta;
  T* residual;  ///< `stride` values, shifted to lie around zero.
};

struct BlockResult {
  std::size_t steps;
  double gain;  ///< How much the objective fell.
};

template <class T>
struct SmoTiles {
  /// Steps until the block's gap is at most `goal`. `workspace` holds 3 x stride values.
  BlockResult (*solve)(const Block<T>& block, double goal, std::size_t most_steps, T* workspace);
};

}  // namespace hanbetsu::svm
