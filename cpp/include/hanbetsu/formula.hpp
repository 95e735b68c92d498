// A discriminant written out as plain arrays, for scoring where this library cannot run.
#pragma once

#include <vector>

#include "hanbetsu/model.hpp"

namespace hanbetsu {

/// One class's squared Mahalanobis distance. With e = x - centre - mean it is |projection * e|^2, or, where
/// there is a diagonal, the sum of diagonal * e^2 less that.
struct DistanceFormula {
  std::vector<double> mean;
  std::vector<double> projection;  ///< Row-major, with a column per feature.
  std::vector<double> diagonal;
};

/// LDA's decision function is coefficients * (x - centre) + intercepts, with one row for two classes.
/// QDA's log posterior for class k is intercepts[k] - distance_k / 2, up to a constant per row.
/// The intercepts include the priors, so a prior of 0 makes one infinite.
struct DiscriminantFormula {
  std::vector<double> centre;
  std::vector<double> intercepts;
  std::vector<double> coefficients = {};
  std::vector<DistanceFormula> distances = {};
};

DiscriminantFormula discriminant_formula(const Model& model);

}  // namespace hanbetsu
