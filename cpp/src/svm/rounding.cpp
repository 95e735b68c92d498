#include "svm/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace hanbetsu::svm {
namespace {

constexpr double exact_epsilon = std::numeric_limits<double>::epsilon();

// The sample holds this many variables from each end, and twice as many from all over.
constexpr std::size_t end_probes = 4;
// No error is taken to exceed the largest one seen by more than this: some 15 standard deviations.
constexpr double safety_factor = 8;

std::vector<Index> sample_of(const Dual& dual, std::vector<Index> doubtful) {
  if (doubtful.size() <= 6 * end_probes) return doubtful;
  std::vector<Index> sample(2 * end_probes);
  for (std::size_t k = 0; k < sample.size(); ++k) sample[k] = doubtful[k * doubtful.size() / sample.size()];
  const auto take_least = [&](const auto& key) {
    std::ranges::partial_sort(doubtful, doubtful.begin() + end_probes, {},
                              [&](Index i) { return std::pair(key(i), i); });
    sample.insert(sample.end(), doubtful.begin(), doubtful.begin() + end_probes);
  };
  take_least([&](Index i) { return -dual.rising(i); });
  take_least([&](Index i) { return dual.falling(i); });
  std::ranges::sort(sample);
  sample.erase(std::ranges::unique(sample).begin(), sample.end());
  return sample;
}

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

std::vector<Index> RoundingLedger::doubtful(const Dual& dual, double negligible, double share) const {
  const Scratch<double> errors(dual.size());
  const double least = noise();
  Extremes sure;
  for (Index i = 0; i < dual.size(); ++i) {
    const double worst = bound(i);
    errors[i] = std::min(worst, std::max(share * worst, least));
    sure.top = std::max(sure.top, dual.rising(i) - errors[i]);
    sure.bottom = std::min(sure.bottom, dual.falling(i) + errors[i]);
  }
  std::vector<Index> variables;
  for (Index i = 0; i < dual.size(); ++i) {
    const double error = errors[i];
    if ((dual.rising(i) + error >= sure.top || dual.falling(i) - error <= sure.bottom) &&
        error > negligible) {
      variables.push_back(i);
    }
  }
  return variables;
}

void RoundingLedger::settle_extremes(const Dual& dual, double negligible,
                                     const std::function<void(Indices)>& recompute) {
  double share = 0;
  for (auto next = sample_of(dual, doubtful(dual, negligible)); !next.empty();
       next = doubtful(dual, negligible, share)) {
    std::vector<double> before(next.size());
    std::ranges::transform(next, before.begin(), [&](Index i) { return dual.residual(i); });
    recompute(next);
    for (std::size_t k = 0; k < next.size(); ++k) {
      share = std::max(share, safety_factor * std::abs(dual.residual(next[k]) - before[k]) / bound(next[k]));
      exposure_then_[next[k]] = exposure_;
    }
  }
}

void RoundingLedger::settle(Indices variables, const Terms& support) {
  variance_ = 0;
  record(support, exact_epsilon);
  for (const Index i : variables) exposure_then_[i] = exposure_;
}

}  // namespace hanbetsu::svm
