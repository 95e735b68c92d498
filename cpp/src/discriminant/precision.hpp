// The inverse of one covariance, in a form that is cheap to apply. Dropped features count for nothing.
//
// Dense:    inverse = M'M, with M lower triangular, p x p.
// Low rank: the covariance is D + Z'CZ for diagonal D and C and a few rows Z. By Woodbury's identity,
//           inverse = inv(D) - P'P with P = M Z inv(D), and M lower triangular with a row for each of Z's.
#pragma once

#include <span>
#include <vector>

#include "discriminant/residuals.hpp"
#include "runtime/matrix.hpp"

namespace hanbetsu {

struct Precision {
  Matrix whitener;
  double log_determinant = 0;
  /// What regularisation added to each variance: D. Empty if nothing was.
  std::vector<double> ridge;

  // Low rank only.
  std::vector<double> inverse_ridge;  ///< 0 for dropped features.
  Residuals residuals;                ///< Z, which the moments own.

  [[nodiscard]] bool is_low_rank() const { return !inverse_ridge.empty(); }
  void make_low_rank(Residuals z);

  /// M x, or P x, for each column x.
  [[nodiscard]] Matrix project(ConstMatrixView columns) const;
  /// The same into row-major `out`, with no allocation but Scratch.
  void project(ConstMatrixView columns, double* out) const;
  /// inverse * x for each row x.
  [[nodiscard]] Matrix solve(ConstMatrixView rows) const;
  /// The same for low rank, given that rows inv(D) Z' is factor * along.
  [[nodiscard]] Matrix solve(ConstMatrixView rows, ConstMatrixView along, double factor) const;
};

}  // namespace hanbetsu
