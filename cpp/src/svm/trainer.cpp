#include "svm/trainer.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "runtime/parallel.hpp"
#include "runtime/refuse.hpp"
#include "svm/long_rows.hpp"
#include "svm/support.hpp"

namespace hanbetsu::svm {
namespace {

// Without a limit of the caller's, this one makes sure that a fit ends. Solvable problems stay far below it.
std::size_t default_most_steps(std::size_t points) { return 200'000'000 + 2000 * points; }

std::vector<double> class_factors(const Sample& sample, const SvmOptions& options) {
  std::vector<double> factors = options.class_weights;
  factors.resize(sample.n_classes(), 1);
  if (!options.balance_classes) return factors;
  const std::vector<double> totals = sample.class_totals();
  const double mean = std::accumulate(totals.begin(), totals.end(), 0.0) / static_cast<double>(totals.size());
  for (std::size_t k = 0; k < totals.size(); ++k) factors[k] *= mean / totals[k];
  return factors;
}

}  // namespace

Points<double> read_values(const Dataset& data, const SvmOptions& options) {
  return options.kernel == Kernel::precomputed ? Points<double>{} : read_plain(data.table);
}

Trainer::Trainer(const Dataset& data, const Points<double>& values, std::span<const double> weights,
                 const SvmOptions& options)
    : data_(data),
      options_(options),
      sample_(make_sample(values.rows, data.classes, data.n_classes, weights)),
      class_factors_(class_factors(sample_, options)) {
  if (options.kernel == Kernel::precomputed) return;
  space_ = place_points(values.select(sample_.first_rows()), values.is_borrowed(), sample_.weights,
                        values.n_features, options);
  // Nearly all of a few long rows end up on the margin, where float32's work would have to be done again.
  const bool dense = space_.points.chunks.empty();
  if (space_.spread == 0 || (dense && are_few_and_long(sample_.size(), values.n_features))) return;
  narrow_factor_ = std::exp2(-std::round(std::log2(space_.spread) / 2));  // Any units then fit float32.
  narrow_ = narrow_points(space_.points, narrow_factor_);
}

double Trainer::default_gamma() const {
  const double total = space_.value_variance * static_cast<double>(data_.table.features);
  if (!std::isfinite(total)) refuse("The variance of X is too large for float64. Pass standardize=True.");
  return total > 0 ? 1 / total : 1;
}

Kernels Trainer::kernels(double gamma) const {
  if (options_.kernel == Kernel::precomputed) return precomputed_kernels(data_.table, sample_.first_rows());
  return computed_kernels({options_.kernel, gamma, options_.coef0, options_.degree}, space_.points, narrow_,
                          narrow_factor_);
}

DualProblem Trainer::problem(ClassPair pair) const {
  DualProblem problem{{}, {}, sample_.points_of(pair.positive).size()};
  for (const std::size_t k : {pair.positive, pair.negative}) {
    const Range points = sample_.points_of(k);
    for (std::size_t point = points.begin; point < points.end; ++point) {
      const double weight = sample_.weights[point] * class_factors_[k];
      if (weight > 1e50) refuse("A row's weight comes to ", weight, ". Divide the weights by a constant.");
      problem.points.push_back(static_cast<Index>(point));
      problem.weights.push_back(std::max(weight, 1e-200));
    }
  }
  return problem;
}

SolverSettings Trainer::settings(MemoryBudget& memory) const {
  return {options_.tolerance, options_.max_steps.value_or(default_most_steps(sample_.size())), &memory};
}

void Trainer::refuse_inseparable(ClassPair pair) const {
  refuse("A hard margin (C=inf) needs separable classes, and with this kernel classes ",
         data_.schema.class_label(std::min(pair.positive, pair.negative)), " and ",
         data_.schema.class_label(std::max(pair.positive, pair.negative)),
         " cannot be separated. Use a finite C.");
}

std::vector<std::vector<PairSolution>> Trainer::solve(const Kernels& kernels, std::span<const double> cs,
                                                      MemoryBudget& memory) const {
  const std::vector<ClassPair> pairs = class_pairs(sample_.n_classes());
  std::vector<Index> order = all_indices(pairs.size());  // The largest first, so that threads end together.
  std::ranges::stable_sort(order, std::greater(), [&](Index p) {
    return sample_.points_of(pairs[p].positive).size() * sample_.points_of(pairs[p].negative).size();
  });
  std::mutex reporting;
  const auto report = [&](ClassPair pair, std::size_t steps, std::size_t active, double gap, bool finished) {
    if (!options_.progress) return;
    const std::scoped_lock lock(reporting);
    const auto [first, second] = std::minmax(pair.positive, pair.negative);
    options_.progress({first, second, steps, active, gap, finished});
  };

  std::vector solutions(cs.size(), std::vector<PairSolution>(pairs.size()));
  parallel_for(pairs.size(), fit_work(sample_.size()) * static_cast<double>(sample_.n_classes()),
               [&](std::size_t task) {
                 const ClassPair pair = pairs[order[task]];
                 const DualProblem dual = problem(pair);
                 SolverSettings limits = settings(memory);
                 limits.progress = [&](std::size_t steps, std::size_t active, double gap) {
                   report(pair, steps, active, gap, false);
                 };
                 PairSolver solver(kernels, dual, limits);
                 for (std::size_t c = 0; c < cs.size(); ++c) {
                   std::optional<PairSolution> solution = solver.solve(cs[c]);
                   if (!solution) refuse_inseparable(pair);
                   report(pair, solution->steps, dual.size(), solution->gap, true);
                   solutions[c][order[task]] = std::move(*solution);
                 }
               });
  return solutions;
}

void Trainer::release_points() {
  space_.points = {};
  narrow_ = {};
}

SvmSolution Trainer::assemble(const std::vector<PairSolution>& pairs, double c, double gamma) const {
  SvmSolution solution{options_.kernel, c,           gamma, options_.degree, options_.coef0,
                       space_.centre,   space_.scale};
  solution.centre.resize(data_.table.features);
  solution.kernel_spread = gamma * space_.spread;
  solution.class_shares = sample_.class_totals();
  const double total = std::accumulate(solution.class_shares.begin(), solution.class_shares.end(), 0.0);
  for (double& share : solution.class_shares) share /= total;

  collect_support(sample_, pairs, c, class_factors_, solution);
  if (options_.kernel != Kernel::precomputed)
    solution.support_vectors = copy_rows(data_.table, solution.support);
  if (options_.kernel == Kernel::linear)
    solution.weights = collect_weights(pairs, data_.table.features, space_.used);
  for (const PairSolution& pair : pairs) {
    solution.intercepts.push_back(pair.intercept);
    solution.weight_norms.push_back(std::sqrt(std::max(pair.squared_norm, 0.0)));
    solution.steps.push_back(static_cast<std::int64_t>(pair.steps));
    solution.kkt_gap = std::max(solution.kkt_gap, pair.gap);
    solution.stop = std::max(solution.stop, pair.stop);
  }
  return solution;
}

}  // namespace hanbetsu::svm
