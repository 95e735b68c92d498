// The two forms in which a covariance among the kept features is regularised and inverted.
//
// Each offers its spectrum, and the inverse of share * covariance + diag(ridge) unless that is singular.
// An empty ridge means none.
#pragma once

#include <optional>
#include <vector>

#include "discriminant/columns.hpp"
#include "discriminant/factor.hpp"
#include "discriminant/precision.hpp"

namespace hanbetsu {

/// Of the covariance R on the scale of Columns.
struct Spectrum {
  double trace = 0;
  double trace_of_square = 0;
};

struct DenseForm {
  const Columns& columns;
  Matrix covariance;  ///< The lower triangle.

  [[nodiscard]] Spectrum spectrum() const;
  [[nodiscard]] std::optional<Precision> invert(double share, std::vector<double> ridge) const;
};

struct LowRankForm {
  const Columns& columns;
  Residuals z;
  std::vector<double> roots;  ///< The covariance is the scatter of the rows roots[i] * z[i].
  ConstMatrixView gram;       ///< Of z on the scale of Columns.
  bool ridge_follows_scale;   ///< Whether the ridge is a multiple of that scale, so that `gram` serves again.

  [[nodiscard]] Spectrum spectrum() const;
  [[nodiscard]] std::optional<Precision> invert(double share, std::vector<double> ridge) const;
};

/// Spreads a factor of the kept features over all of them.
Precision precision_of(Factor factor, const Columns& columns);

}  // namespace hanbetsu
