// Placing the training points: their centre and scale, and the spread that the default gamma rests on.
#pragma once

#include <span>
#include <vector>

#include "hanbetsu/svm.hpp"
#include "svm/points.hpp"

namespace hanbetsu::svm {

struct FeatureSpace {
  std::vector<double> centre;
  std::vector<double> scale;  ///< Empty unless the features are standardised.
  double spread = 0;          ///< The sum of the features' variances, after scaling.
  double value_variance = 0;  ///< Of all the values taken together, after standardising.
  Points<double> points;
  /// If not empty, the points' feature j is feature used[j] of the data.
  std::vector<Index> used = {};
};

/// The RBF and linear kernels do not notice a shift, so their points are centred as centre.hpp describes.
/// If `lasting`, the rows outlive the space, and long points that need no change are the rows themselves.
FeatureSpace place_points(std::span<const Row<double>> rows, bool lasting, std::span<const double> weights,
                          std::size_t n_features, const SvmOptions& options);

}  // namespace hanbetsu::svm
