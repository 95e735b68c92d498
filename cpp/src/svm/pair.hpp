// One two-class machine: picks the method, and turns the dual's solution into a decision function.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "hanbetsu/svm.hpp"
#include "svm/dual.hpp"
#include "svm/kernel_matrix.hpp"
#include "svm/solver.hpp"

namespace hanbetsu::svm {

struct PairSolution {
  std::vector<Index> points;  ///< The support vectors.
  std::vector<double> coefficients;
  double intercept = 0;
  Terms weights;  ///< Linear kernel: by feature.
  double squared_norm = 0;
  double gap = 0;
  std::size_t steps = 0;
  SvmStop stop = SvmStop::converged;
};

class PairSolver {
 public:
  /// All three must outlive it.
  PairSolver(const Kernels& kernels, const DualProblem& problem, const SolverSettings& settings)
      : kernels_(kernels), problem_(problem), settings_(settings) {}

  /// Each call starts from the last, so C must not fall. Gives nothing if C is infinite and the classes
  /// cannot be separated.
  std::optional<PairSolution> solve(double c);

 private:
  [[nodiscard]] PairSolution describe(const Dual& dual, std::size_t steps, Outcome outcome) const;
  std::optional<PairSolution> solve_linear(double c);

  const Kernels& kernels_;
  const DualProblem& problem_;
  const SolverSettings& settings_;
  std::optional<Solver> solver_;
};

/// The decision values of some of the kernel matrix's points.
std::vector<double> decision_values(const Kernels& kernels, const PairSolution& solution, Indices points);

}  // namespace hanbetsu::svm
