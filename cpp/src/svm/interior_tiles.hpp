// The per-row arithmetic of the interior-point method. interior_point.cpp has the notation.
#pragma once

#include <cstddef>

#include "runtime/range.hpp"

namespace hanbetsu::svm {

/// Rows per block: all of a block's arrays fit L1 beside its rows.
inline constexpr std::size_t interior_block_rows = 128;

/// Rows past the end of the problem have sign and weight 0, and stay out of every result.
struct InteriorBlock {
  using Values = double[interior_block_rows];

  Values sign, weight;
  Values alpha, room, surplus, slack, margin;
  Values d_alpha, d_surplus, d_slack, d_margin;
  Values scaling;
  Values lower_aim, upper_aim;  ///< What alpha x surplus and room x slack should become.
};

struct InteriorTotals {
  double products = 0;   ///< The sum of alpha x surplus + room x slack, or of those of their changes.
  double boundary = 0;   ///< 1 / the longest step that keeps every variable positive.
  double unsettled = 0;  ///< How far the multipliers of rows off the margin are from their bounds, in all.
  double alpha = 0;
};

struct InteriorTiles {
  /// Takes a step, resets the aims to 0 and computes the scaling. Rows within `band` are on the margin.
  InteriorTotals (*advance)(InteriorBlock& block, double step, double band);
  /// Aims at mu x weight, less the second-order term of the present direction.
  void (*aim)(InteriorBlock& block, double mu);
  /// Each row's factor in the right-hand side of the normal equations.
  void (*factors)(const InteriorBlock& block, double* out);
  /// Completes the direction, given each row's x . dw in d_margin.
  InteriorTotals (*direct)(InteriorBlock& block, double d_bias);
};

}  // namespace hanbetsu::svm
