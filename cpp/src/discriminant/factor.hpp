// Factoring a covariance, and finding its rank in a way that does not depend on units.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "runtime/matrix.hpp"

namespace hanbetsu {

/// A combination v of columns is taken for constant if its variance is below this share of the sum of
/// v_j^2 variance_j. Rounding leaves some tens of units in the last place; this is 450.
inline constexpr double rank_tolerance = 1e-13;

struct Factor {
  /// Lower triangular M, with M covariance M' = I but for the dependent columns, whose rows and columns are
  /// 0.
  Matrix whitener;
  double log_determinant = 0;  ///< Without the dependent columns.
  /// The columns that are combinations of earlier ones.
  std::vector<std::size_t> dependent;
  /// For each of them, the combination that is constant.
  Matrix null_vectors;
};

/// `covariance` is given by its lower triangle.
Factor factorise(const Matrix& covariance);

/// The same, but it gives up at the first sign of a dependent column.
std::optional<Factor> factorise_regular(const Matrix& covariance);

}  // namespace hanbetsu
