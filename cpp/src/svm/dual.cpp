#include "svm/dual.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hanbetsu::svm {

std::vector<Index> all_indices(std::size_t count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), Index{0});
  return indices;
}

std::vector<Index> DualProblem::points_of(Indices variables) const {
  std::vector<Index> selected(variables.size());
  std::ranges::transform(variables, selected.begin(), [&](Index variable) { return points[variable]; });
  return selected;
}

std::pair<double, double> DualProblem::class_totals() const {
  const auto middle = weights.begin() + static_cast<std::ptrdiff_t>(positives);
  return {std::accumulate(weights.begin(), middle, 0.0), std::accumulate(middle, weights.end(), 0.0)};
}

Dual::Dual(const DualProblem& problem, double c)
    : problem_(problem), c_(c), beta_(problem.size()), states_(problem.size()) {
  for (std::size_t i = 0; i < size(); ++i) {
    residual(i) = problem.sign(i);
    set_beta(i, 0);
  }
}

void Dual::set_beta(std::size_t i, double value) {
  constexpr float barred = std::numeric_limits<float>::infinity();
  beta_[i] = value;
  states_[i].cannot_rise = value < upper(i) ? 0 : barred;
  states_[i].cannot_fall = value > lower(i) ? 0 : barred;
}

// Scaling keeps beta feasible, keeps bounded variables on their bounds, and gives the new residuals for free.
// But once few variables are bounded, the optimum hardly moves with C and is best left where it is.
double Dual::raise_penalty(double c) {
  std::vector<bool> bounded(size());
  std::size_t free = 0;
  for (std::size_t i = 0; i < size(); ++i) {
    bounded[i] = beta_[i] != 0 && !is_free(i);
    free += static_cast<std::size_t>(is_free(i));
  }
  const bool scale = static_cast<std::size_t>(std::count(bounded.begin(), bounded.end(), true)) > free;
  const double factor = scale ? c / c_ : 1;
  c_ = c;
  for (std::size_t i = 0; i < size(); ++i) {
    residual(i) = problem_.sign(i) - factor * (problem_.sign(i) - residual(i));
    set_beta(i,
             scale && bounded[i] ? lower(i) + upper(i) : std::clamp(factor * beta_[i], lower(i), upper(i)));
  }
  return factor;
}

void Dual::sweep_dust(double negligible, std::span<const double> magnitudes) {
  constexpr double resolution = 8 * std::numeric_limits<double>::epsilon();
  const auto nearest_bound = [&](std::size_t i) {
    return beta_[i] - lower(i) < upper(i) - beta_[i] ? lower(i) : upper(i);
  };
  double dust = 0;
  double total = 0;
  double weighted_dust = 0;  // Times the largest magnitude, it bounds what a residual would move by.
  double weighted_total = 0;
  double largest = 0;
  for (std::size_t i = 0; i < size(); ++i) {
    const double magnitude = magnitudes[problem_.points[i]];
    const double distance = std::abs(beta_[i] - nearest_bound(i));
    dust += distance;
    total += std::abs(beta_[i]);
    weighted_dust += distance * magnitude;
    weighted_total += std::abs(beta_[i]) * magnitude;
    largest = std::max(largest, magnitude);
  }
  if (dust > 1e-13 * total || (weighted_dust - resolution * weighted_total) * largest > negligible) return;
  for (std::size_t i = 0; i < size(); ++i) set_beta(i, nearest_bound(i));
}

Extremes Dual::extremes(Indices variables) const {
  Extremes found;
  for (const Index i : variables) {
    if (rising(i) > found.top) [[unlikely]] {
      found.top = rising(i);
      found.top_variable = i;
    }
    if (falling(i) < found.bottom) [[unlikely]] {
      found.bottom = falling(i);
      found.bottom_variable = i;
    }
    found.free += static_cast<std::size_t>(is_free(i));
  }
  return found;
}

bool Dual::is_finite() const {
  return std::ranges::all_of(states_, [](const State& state) { return std::isfinite(state.residual); });
}

Terms Dual::support() const {
  Terms terms;
  for (Index i = 0; i < size(); ++i) terms.add(i, beta_[i]);
  return terms;
}

double Dual::intercept(const Extremes& extremes) const {
  if (extremes.free == 0) return (extremes.top + extremes.bottom) / 2;  // Any value between them will do.
  double sum = 0;
  for (std::size_t i = 0; i < size(); ++i) sum += is_free(i) ? residual(i) : 0;
  return sum / static_cast<double>(extremes.free);
}

double Dual::squared_norm() const {
  double sum = 0;
  for (std::size_t i = 0; i < size(); ++i) sum += beta_[i] * (problem_.sign(i) - residual(i));
  return sum;
}

}  // namespace hanbetsu::svm
