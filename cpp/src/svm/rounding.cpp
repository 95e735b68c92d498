#include "svm/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace hanbetsu::svm {
namespace {

constexpr double exact_epsilon = std::numeric_limits<double>::epsilon();

}  // namespace

double mean_diagonal(const Kernels& kernels, const DualProblem& problem) {
  double sum = 0;
  for (const Index point : problem.points) sum += kernels.magnitude[point] * kernels.magnitude[point];
  return sum / static_cast<double>(problem.size());
}

RoundingLedger::RoundingLedger(const Kernels& kernels, const DualProblem& problem)
    : kernels_(kernels),
      problem_(problem),
      kernel_size_(mean_diagonal(kernels, problem)),
      exposure_then_(problem.size()) {}

double RoundingLedger::noise() const {
  return 4 * exact_epsilon + std::sqrt(variance_) * std::sqrt(kernel_size_);
}

double RoundingLedger::bound(Index variable) const {
  const Index point = problem_.points[variable];
  const Exposure& then = exposure_then_[variable];
  return kernels_.magnitude[point] *
         (kernels_.rounding[point] * (exposure_.plain - then.plain) + (exposure_.weighted - then.weighted));
}

void RoundingLedger::record(const Terms& changes, double epsilon) {
  for (std::size_t k = 0; k < changes.variables.size(); ++k) {
    const Index point = problem_.points[changes.variables[k]];
    const double error = epsilon * std::abs(changes.values[k]) * kernels_.magnitude[point];
    exposure_.plain += error;
    exposure_.weighted += error * kernels_.rounding[point];
    variance_ += error * error;
  }
}

void RoundingLedger::scale(double factor) {
  const auto scaled = [factor](Exposure sums) {
    return Exposure{factor * sums.plain, factor * sums.weighted};
  };
  variance_ *= factor * factor;
  exposure_ = scaled(exposure_);
  std::ranges::transform(exposure_then_, exposure_then_.begin(), scaled);
}

std::vector<Index> RoundingLedger::doubtful(const Dual& dual, double negligible) const {
  Extremes sure;
  for (Index i = 0; i < dual.size(); ++i) {
    sure.top = std::max(sure.top, dual.rising(i) - bound(i));
    sure.bottom = std::min(sure.bottom, dual.falling(i) + bound(i));
  }
  std::vector<Index> variables;
  for (Index i = 0; i < dual.size(); ++i) {
    const double error = bound(i);
    if ((dual.rising(i) + error >= sure.top || dual.falling(i) - error <= sure.bottom) &&
        error > negligible) {
      variables.push_back(i);
    }
  }
  return variables;
}

void RoundingLedger::settle(Indices variables, const Terms& support) {
  variance_ = 0;
  record(support, exact_epsilon);
  for (const Index i : variables) exposure_then_[i] = exposure_;
}

}  // namespace hanbetsu::svm
