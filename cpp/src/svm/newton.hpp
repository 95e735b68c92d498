// An active-set Newton method on a block, for problems so badly conditioned that SMO crawls.
#pragma once

#include <cstddef>

#include "svm/smo_tiles.hpp"

namespace hanbetsu::svm {

struct NewtonResult {
  std::size_t steps = 0;
  double gain = 0;  ///< How much the objective fell.
  double work = 0;
};

/// Steps until the block's gap is at most `goal`, or rounding or `most_steps` ends it.
NewtonResult solve_by_newton(const Block<double>& block, double goal, std::size_t most_steps);

/// Rough floating-point operations for one step, with `basis` of the block's `size` variables moving.
double newton_step_work(std::size_t size, std::size_t basis);

}  // namespace hanbetsu::svm
