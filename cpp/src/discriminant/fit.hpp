// A fitted discriminant, without its priors.
//
// With d = x - centre, class k's log density is, up to a term that all classes share,
//   LDA: coefficients[k] . d + constants[k]
//   QDA: constants[k] - (d - deviations[k])' inverse_k (d - deviations[k]) / 2.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "discriminant/moments.hpp"
#include "discriminant/precision.hpp"
#include "hanbetsu/discriminant.hpp"

namespace hanbetsu {

struct DiscriminantFit {
  DiscriminantOptions options;
  std::shared_ptr<const ClassMoments> moments;
  Regularisation regularisation = {};
  std::vector<double> centre = {};
  Matrix deviations = {};  ///< Of the class means from the centre; 0 for a class without rows.
  std::vector<Precision> precisions = {};  ///< One for LDA, K for QDA.
  Matrix coefficients = {};                ///< LDA only. With two classes, the first row is 0.
  std::vector<double> constants = {};

  [[nodiscard]] std::size_t n_classes() const { return moments->n_classes(); }
  [[nodiscard]] std::size_t n_features() const { return moments->n_features(); }
  [[nodiscard]] std::size_t n_covariances() const { return options.quadratic ? n_classes() : 1; }
  /// The number of features that were not dropped.
  [[nodiscard]] std::size_t rank() const { return n_features() - regularisation.dropped_features.size(); }
  /// The sum over the classes of priors[k] deviations[k].
  [[nodiscard]] std::vector<double> mean_deviation(std::span<const double> priors) const;
};

void check_options(const DiscriminantOptions& options);

/// The moments must have some weight, and each class's scatter if the options are quadratic.
std::shared_ptr<const DiscriminantFit> fit_moments(std::shared_ptr<const ClassMoments> moments,
                                                   const DiscriminantOptions& options);

}  // namespace hanbetsu
