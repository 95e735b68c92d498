// The linear kernel by an interior-point method, whose work does not grow with C or with the features' scale.
#pragma once

#include <cstddef>
#include <vector>

#include "svm/dual.hpp"
#include "svm/points.hpp"

namespace hanbetsu::svm {

/// Each step factors a matrix of this order.
inline constexpr std::size_t most_interior_features = 2048;

struct InteriorSolution {
  std::vector<double> beta;  ///< Feasible, and exactly on a bound for rows off the margin.
  /// Solved for in their own right, so they stay accurate where the sum of beta x would cancel.
  std::vector<double> weights;
  std::size_t steps = 0;
};

InteriorSolution solve_interior(const Points<double>& points, const DualProblem& problem, double c,
                                double tolerance, std::size_t most_steps);

/// Rough floating-point operations for a whole solve.
double interior_work(const Points<double>& points, const DualProblem& problem);

}  // namespace hanbetsu::svm
