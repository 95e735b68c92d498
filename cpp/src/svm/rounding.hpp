// How far rounding may have carried the residuals from their true values.
//
// Residuals are updated step by step, mostly in float32. A worst-case bound per variable says which of them
// could affect the stopping test, so that only those are recomputed in float64. A far smaller estimate of the
// typical error, the noise, says when further steps would be wasted.
//
// The worst case has thousands of roundings all fall one way, and puts every free variable in doubt. So when
// many are in doubt, a sample is recomputed first, and the errors found there narrow the bounds of the rest.
#pragma once

#include <functional>
#include <vector>

#include "svm/dual.hpp"
#include "svm/kernel_matrix.hpp"

namespace hanbetsu::svm {

/// The size of a typical kernel value.
double mean_diagonal(const Kernels& kernels, const DualProblem& problem);

class RoundingLedger {
 public:
  RoundingLedger(const Kernels& kernels, const DualProblem& problem);

  [[nodiscard]] double noise() const;
  [[nodiscard]] double bound(Index variable) const;

  void record(const Terms& changes, double epsilon);
  void scale(double factor);

  /// The variables whose true residual could be one of the extremes, and is not known to within `negligible`.
  /// `share` is the part of the worst case to allow for.
  [[nodiscard]] std::vector<Index> doubtful(const Dual& dual, double negligible, double share = 1) const;
  /// Has residuals recomputed until none is doubtful, by the errors that this brings to light.
  void settle_extremes(const Dual& dual, double negligible, const std::function<void(Indices)>& recompute);
  /// Notes that these variables' residuals were computed afresh from `support`.
  void settle(Indices variables, const Terms& support);

 private:
  // Sums over all changes of epsilon x magnitude x |change|, and of that times the point's rounding.
  struct Exposure {
    double plain = 0;
    double weighted = 0;
  };

  const Kernels& kernels_;
  const DualProblem& problem_;
  double kernel_size_;
  double variance_ = 0;
  Exposure exposure_;
  std::vector<Exposure> exposure_then_;  // When each residual was last computed afresh.
};

}  // namespace hanbetsu::svm
