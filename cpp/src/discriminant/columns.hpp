// Which features a fit uses, and the scale on which it regularises them.
#pragma once

#include <cstddef>
#include <vector>

#include "discriminant/factor.hpp"
#include "discriminant/fit.hpp"

namespace hanbetsu {

struct Columns {
  /// Keeps all but the constant features, and refuses those whose squares leave the range of float64.
  /// `divisor` turns the pooled scatter into a covariance.
  Columns(const DiscriminantFit& fit, double divisor, bool keep_constant);

  /// Drops the dependent columns of `pooled`, a factor over the kept features, where the class means obey the
  /// same relation. Where they do not, the relation tells the classes apart.
  void drop_combinations(const DiscriminantFit& fit, const Factor& pooled);

  [[nodiscard]] std::vector<std::size_t> dropped() const;

  std::vector<std::size_t> kept;
  std::vector<std::size_t> separating;
  /// One per feature: the pooled within-class variance, or a stand-in where that is 0.
  std::vector<double> variances;
};

}  // namespace hanbetsu
