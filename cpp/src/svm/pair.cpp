#include "svm/pair.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/refuse.hpp"
#include "svm/interior_point.hpp"

namespace hanbetsu::svm {
namespace {

// The objective at the optimum is 2 / margin^2. Once it passes this, over the size of a kernel value, any
// margin that there may be is a millionth of the data's spread: too thin for float64 to resolve.
constexpr double hard_margin_gain = 1e12;
// SMO wins easy linear problems, so it gets a share of the interior-point method's work to try first, and
// more if few rows are then inside the margin. With a rare class that count misleads, as most rows lie close
// to the margin, but few can end up inside it.
constexpr double smo_trial_share = 0.15;
constexpr double easy_share_inside = 0.3;
constexpr double easy_share_bounded = 0.1;
constexpr double smo_extra_share = 1.5;

Terms nonzero(const std::vector<double>& values) {
  Terms terms;
  for (Index j = 0; j < values.size(); ++j) terms.add(j, values[j]);
  return terms;
}

// The mean square of the feature that varies least.
double smallest_spread(const Points<double>& points, const DualProblem& problem) {
  std::vector<double> squares(points.n_features);
  for (const Row<double>& row : points.select(problem.points)) {
    for (std::size_t k = 0; k < row.size; ++k) squares[row.feature(k)] += row.values[k] * row.values[k];
  }
  std::erase(squares, 0.0);
  return squares.empty() ? 1 : std::ranges::min(squares) / static_cast<double>(problem.size());
}

// Both classes' multipliers have one sum, so the lighter class limits how many can reach their bounds.
// Each variable is taken to have the mean weight of its class.
double most_share_bounded(const DualProblem& problem) {
  const auto [positive, negative] = problem.class_totals();
  const double share = static_cast<double>(problem.positives) / static_cast<double>(problem.size());
  return std::min(positive, negative) * (share / positive + (1 - share) / negative);
}

}  // namespace

PairSolution PairSolver::describe(const Dual& dual, std::size_t steps, Outcome outcome) const {
  const Extremes extremes = dual.extremes(all_indices(dual.size()));
  Terms support = dual.support();
  PairSolution solution{problem_.points_of(support.variables),
                        std::move(support.values),
                        dual.intercept(extremes),
                        {},
                        dual.squared_norm(),
                        std::max(extremes.gap(), 0.0),
                        steps};
  if (outcome != Outcome::converged)
    solution.stop = outcome == Outcome::step_limit ? SvmStop::step_limit : SvmStop::rounding;
  if (kernels_.linear_points != nullptr) {
    solution.weights =
        nonzero(weighted_sum(*kernels_.linear_points, solution.points, solution.coefficients.data()));
  }
  return solution;
}

std::optional<PairSolution> PairSolver::solve(double c) {
  if (problem_.positives == 0 || problem_.positives == problem_.size()) {  // A fold may lack a class.
    return PairSolution{{}, {}, problem_.positives > 0 ? 1.0 : (problem_.size() > 0 ? -1.0 : 0.0), {}};
  }
  SolverLimits limits;
  double bound = c;
  const double kernel_size = mean_diagonal(kernels_, problem_);
  if (std::isinf(c)) {
    limits.gain = hard_margin_gain / (kernel_size > 0 ? kernel_size : 1);
    bound = 10 * limits.gain / std::ranges::min(problem_.weights);
  }
  if (const double scale = bound * std::ranges::max(problem_.weights);
      !(std::max(scale, 1.0) * scale * kernel_size < 1e280)) {
    refuse(
        "C times the kernel's values overflows float64. Lower C. If X is not yet scaled, pass "
        "standardize=True.");
  }
  if (solver_ && !std::isinf(c)) {
    solver_->raise_penalty(bound);
  } else {
    solver_.emplace(kernels_, problem_, settings_, bound);
  }
  const Points<double>* linear = kernels_.linear_points;
  const bool has_interior = linear != nullptr && linear->n_features <= most_interior_features;
  const double budget = has_interior ? interior_work(*linear, problem_) : limits.work;
  Outcome outcome = solver_->solve({smo_trial_share * budget, limits.gain});
  if (outcome == Outcome::work_limit &&
      (most_share_bounded(problem_) < easy_share_bounded ||
       solver_->share_inside(all_indices(problem_.size())) < easy_share_inside))
    outcome = solver_->solve({smo_extra_share * budget, limits.gain});
  if (has_interior && outcome != Outcome::converged && outcome != Outcome::step_limit) return solve_linear(c);
  if (outcome == Outcome::gain_limit) return std::nullopt;
  return describe(solver_->dual(), solver_->steps(), outcome);
}

std::optional<PairSolution> PairSolver::solve_linear(double c) {
  const Points<double>& points = *kernels_.linear_points;
  const bool hard = std::isinf(c);
  if (hard) c = hard_margin_gain / smallest_spread(points, problem_) / std::ranges::min(problem_.weights);
  std::size_t steps = solver_->steps();
  const InteriorSolution interior =
      solve_interior(points, problem_, c, settings_.tolerance, settings_.most_steps);
  steps = std::min(steps + interior.steps, settings_.most_steps);

  Dual primal(problem_, c);
  std::vector<double> products(problem_.size());
  project(points, problem_.points, interior.weights.data(), products.data());
  for (std::size_t i = 0; i < problem_.size(); ++i) {
    primal.set_beta(i, interior.beta[i]);
    primal.residual(i) -= products[i];
    if (hard && interior.beta[i] != 0 && !primal.is_free(i)) return std::nullopt;
  }

  // The multipliers should reproduce the weights, so the dual solver checks them, and mends what it must.
  RoundingLedger ledger(kernels_, problem_);
  ledger.settle({}, primal.support());
  PairSolution direct = describe(primal, steps, Outcome::rounding);
  if (direct.gap <= settings_.tolerance) direct.stop = SvmStop::converged;
  if (8 * ledger.noise() < std::max(settings_.tolerance, direct.gap)) {
    solver_.emplace(kernels_, problem_, settings_, c);
    solver_->start_from(interior.beta);
    const Outcome outcome = solver_->solve();
    PairSolution mended =
        describe(solver_->dual(), std::min(steps + solver_->steps(), settings_.most_steps), outcome);
    if (mended.gap <= std::max(settings_.tolerance, direct.gap)) return mended;
  }
  solver_.reset();
  direct.weights = nonzero(interior.weights);
  direct.squared_norm =
      std::inner_product(interior.weights.begin(), interior.weights.end(), interior.weights.begin(), 0.0);
  return direct;
}

std::vector<double> decision_values(const Kernels& kernels, const PairSolution& solution, Indices points) {
  std::vector<double> values(points.size());
  if (kernels.linear_points != nullptr) {
    std::vector<double> weights(kernels.linear_points->n_features);
    for (std::size_t k = 0; k < solution.weights.values.size(); ++k)
      weights[solution.weights.variables[k]] = solution.weights.values[k];
    project(*kernels.linear_points, points, weights.data(), values.data());
  } else {
    Columns<double> columns{{points.begin(), points.end()}};
    kernels.exact->products(solution.points, solution.coefficients.data(), columns, values.data());
  }
  for (double& value : values) value += solution.intercept;
  return values;
}

}  // namespace hanbetsu::svm
