// One weighting of the training rows, made ready to fit at any C and gamma.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "hanbetsu/svm.hpp"
#include "svm/feature_space.hpp"
#include "svm/kernel_matrix.hpp"
#include "svm/memory_budget.hpp"
#include "svm/pair.hpp"
#include "svm/pairs.hpp"
#include "svm/sample.hpp"

namespace hanbetsu::svm {

/// The table's rows unchanged, or none for a precomputed kernel.
Points<double> read_values(const Dataset& data, const SvmOptions& options);

/// The least that a fit on this many points costs, in floating-point operations.
constexpr double fit_work(std::size_t points) { return 5000 * static_cast<double>(points); }

class Trainer {
 public:
  /// `values` is needed only here. `data` and `options` must outlive the trainer.
  Trainer(const Dataset& data, const Points<double>& values, std::span<const double> weights,
          const SvmOptions& options);

  [[nodiscard]] const Sample& sample() const { return sample_; }
  [[nodiscard]] const FeatureSpace& space() const { return space_; }
  [[nodiscard]] double default_gamma() const;

  /// They refer to the trainer's points.
  [[nodiscard]] Kernels kernels(double gamma) const;
  [[nodiscard]] DualProblem problem(ClassPair pair) const;
  [[nodiscard]] SolverSettings settings(MemoryBudget& memory) const;

  /// solutions[c][pair], for ascending `cs`.
  [[nodiscard]] std::vector<std::vector<PairSolution>> solve(const Kernels& kernels,
                                                             std::span<const double> cs,
                                                             MemoryBudget& memory) const;

  /// Frees the points, and with them every Kernels. Only `assemble` works afterwards.
  void release_points();

  [[nodiscard]] SvmSolution assemble(const std::vector<PairSolution>& pairs, double c, double gamma) const;

  [[noreturn]] void refuse_inseparable(ClassPair pair) const;

 private:
  const Dataset& data_;
  const SvmOptions& options_;
  Sample sample_;
  std::vector<double> class_factors_;
  FeatureSpace space_;
  double narrow_factor_ = 1;
  Points<float> narrow_;
};

}  // namespace hanbetsu::svm
