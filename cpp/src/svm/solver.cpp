#include "svm/solver.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/dispatch.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/refuse.hpp"
#include "svm/newton.hpp"
#include "svm/smo_tiles.hpp"
#include "svm/working_set.hpp"

namespace hanbetsu::svm {
namespace {

// A block is solved until its gap is this share of the whole gap: more would be undone by the next block.
constexpr double block_reduction = 0.15;
constexpr std::size_t most_steps_per_variable = 20;
// An easy problem takes a few steps per support vector. Past the first figure its free variables are strongly
// coupled, and go best in one block; past the second SMO is crawling, and Newton rounds may pay.
constexpr std::size_t coupled_steps = 4;
constexpr std::size_t crawling_steps = 12;
// 4 MB of float32 values. SMO's passes over anything larger cost more than they save.
constexpr std::size_t largest_block = 1024;
static_assert(largest_block <= largest_smo_block);
// With the whole matrix at hand and rows this short, SMO runs on it directly.
constexpr std::size_t direct_row_bytes = largest_block * sizeof(float);
// Rounds leave float32 for good once its noise reaches this share of the margin.
constexpr double most_narrow_noise = 0.25;

template <class T>
double smo_step_work(std::size_t size) {
  return 1500 + 3.0 * sizeof(T) * static_cast<double>(size);
}

}  // namespace

Solver::Solver(const Kernels& kernels, const DualProblem& problem, SolverSettings settings, double c)
    : kernels_(kernels),
      problem_(problem),
      settings_(std::move(settings)),
      dual_(problem, c),
      shrinking_(problem.size()),
      ledger_(kernels, problem),
      schedule_(static_cast<std::size_t>(std::sqrt(static_cast<double>(settings_.memory->share()) / 17))),
      access_(kernels, problem, *settings_.memory),
      narrow_(kernels.fast != nullptr) {
  const double step = c * *std::ranges::max_element(problem.weights);
  narrow_ = narrow_ && step < 1e20 && step > 1e-12;
}

void Solver::raise_penalty(double c) {
  ledger_.scale(dual_.raise_penalty(c));
  narrow_ = narrow_ && c < 1e20;
  steps_ = 0;
}

void Solver::start_from(std::span<const double> beta) {
  for (std::size_t i = 0; i < beta.size(); ++i) dual_.set_beta(i, beta[i]);
  refresh(shrinking_.active());
}

double Solver::share_inside(Indices variables) const {
  const double intercept = dual_.intercept(extremes());
  const auto inside = std::ranges::count_if(variables, [&](Index i) {
    return dual_.beta(i) != 0 || problem_.sign(i) * (dual_.residual(i) - intercept) > 0;
  });
  return static_cast<double>(inside) / static_cast<double>(variables.size());
}

// A little under the tolerance, so that the check in float64 usually passes at once.
double Solver::goal() const { return std::max(0.9 * settings_.tolerance, ledger_.noise()); }

// Converging for long on the active variables alone is wasted if some of the others should have stayed.
bool Solver::restore_due() const {
  const std::size_t dropped = problem_.size() - shrinking_.active().size();
  const double catch_up = kernels_.exact->products_work(dropped, support_size_);
  return dropped > 0 && work() - work_at_restore_ > 4 * catch_up;
}

Outcome Solver::solve(SolverLimits limits) {
  limits.work += work();
  verified_gap_ = std::numeric_limits<double>::infinity();
  failed_checks_ = 0;
  bool stalled = false;
  while (true) {
    check_interrupt();
    if (gain_ > limits.gain) return Outcome::gain_limit;
    if (work() > limits.work) return Outcome::work_limit;
    Extremes now = extremes();
    const bool stuck = std::exchange(stalled, false) || steps_ >= settings_.most_steps;
    const bool finishing = stuck || !(now.gap() > goal());
    if (finishing || restore_due()) {
      restore(finishing);
      now = extremes();
      if (stuck || !(now.gap() > goal())) {
        if (const std::optional<Outcome> outcome = verify(stuck)) return *outcome;
        continue;
      }
    }
    if (settings_.progress) settings_.progress(steps_, shrinking_.active().size(), now.gap());
    // A cache that holds every row it needs makes the whole problem nearly as cheap as a shrunken one.
    if (steps_ > 0 && !access_.has_room() && shrinking_.shrink(dual_, now)) access_.drop_caches();
    stalled = !advance(now);
  }
}

bool Solver::advance(const Extremes& extremes) {
  if (schedule_.due(extremes.free, steps_ > crawling_steps * support_size_)) {
    newton_round(extremes);
    return true;
  }
  return narrow_ ? smo_round<float>(extremes) : smo_round<double>(extremes);
}

// Runs method(block, its goal) and takes on the result. Returns how many variables moved.
template <class T, class Method>
std::size_t Solver::solve_block(Indices variables, const Extremes& extremes, T* room, const Method& method) {
  const std::size_t size = variables.size();
  const std::size_t stride = round_up(size, max_lanes<T>);
  const Scratch<double> lower(size);
  const Scratch<double> upper(size);
  const Scratch<double> beta(size);
  const Scratch<T> residual(stride);
  const double level = (extremes.top + extremes.bottom) / 2;
  std::fill_n(residual.data(), stride, T{0});
  for (std::size_t k = 0; k < size; ++k) {
    lower[k] = dual_.lower(variables[k]);
    upper[k] = dual_.upper(variables[k]);
    beta[k] = dual_.beta(variables[k]);
    residual[k] = static_cast<T>(dual_.residual(variables[k]) - level);
  }
  const bool whole = size == shrinking_.active().size();
  const double block_goal = std::max(0.9 * goal(), (whole ? 1e-4 : block_reduction) * extremes.gap());
  const T* const kernel = access_.block(variables, room);
  method(Block<T>{size, stride, kernel, lower.data(), upper.data(), beta.data(), residual.data()},
         block_goal);

  Terms changes;
  for (std::size_t k = 0; k < size; ++k) {
    const double before = dual_.beta(variables[k]);
    support_size_ += static_cast<std::size_t>(beta[k] != 0) - static_cast<std::size_t>(before != 0);
    changes.add(variables[k], beta[k] - before);
    dual_.set_beta(variables[k], beta[k]);
  }
  shrinking_.record(changes);
  access_.record(changes.variables);
  ledger_.record(changes,
                 narrow_ ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon());
  access_.subtract<T>(changes, shrinking_.active(), dual_);
  return changes.variables.size();
}

template <class T>
bool Solver::smo_round(const Extremes& extremes) {
  constexpr double scan_work = 200;
  const double work_before = work();
  const Indices active = shrinking_.active();
  if (access_.whole_matrix_pays<T>(active.size(), [&] { return share_inside(active); }))
    access_.compute_whole_matrix<T>(active);
  const std::size_t most = std::min(largest_block, access_.prepare<T>(active));
  const bool coupled = steps_ > coupled_steps * support_size_;
  const bool direct =
      access_.holds_whole_matrix<T>() && active.size() * sizeof(T) <= direct_row_bytes && !coupled;
  const Indices chosen = direct ? active : working_set_.next(dual_, active, extremes, most, coupled);
  std::vector<Index> variables(chosen.begin(), chosen.end());
  std::ranges::sort(variables);
  const std::size_t size = variables.size();
  const std::size_t stride = round_up(size, max_lanes<T>);
  const Scratch<T> workspace(3 * stride);
  const Scratch<T> room(direct ? 0 : size * stride);

  BlockResult result{};
  const std::size_t moved =
      solve_block(variables, extremes, room.data(), [&](const Block<T>& block, double block_goal) {
        const std::size_t steps = std::min((direct ? coupled_steps : most_steps_per_variable) * size,
                                           settings_.most_steps - steps_);
        result = tiles<SmoTiles<T>>().solve(block, block_goal, steps, workspace.data());
      });
  steps_ += result.steps;
  gain_ += result.gain;
  step_work_ += smo_step_work<T>(size) * static_cast<double>(result.steps) +
                scan_work * static_cast<double>(active.size());
  if (!direct) working_set_.record(moved, active.size());
  schedule_.record_smo(result.gain, work() - work_before);
  return moved > 0;
}

void Solver::newton_round(const Extremes& extremes) {
  const double work_before = work();
  std::vector<Index> variables =
      free_and_worst(dual_, shrinking_.active(), extremes, schedule_.block_size(extremes.free));
  std::ranges::sort(variables);
  const std::size_t size = variables.size();
  if (size > NewtonSchedule::small_block) access_.lend_memory();
  Buffer<double> kernel(size * round_up(size, max_lanes<double>));

  NewtonResult result;
  solve_block(variables, extremes, kernel.data(), [&](const Block<double>& block, double block_goal) {
    const std::size_t steps = std::min(NewtonSchedule::most_steps(size), settings_.most_steps - steps_);
    result = solve_by_newton(block, block_goal, steps);
  });
  steps_ += result.steps;
  gain_ += result.gain;
  step_work_ += result.work;
  schedule_.record_newton(extremes.free, result.gain, work() - work_before);
}

void Solver::restore(bool finishing) {
  if (shrinking_.active().size() == problem_.size()) return;
  access_.drop_caches();
  const bool rough = ledger_.noise() > settings_.tolerance && ledger_.bound(shrinking_.active().front()) > 1;
  if (finishing && rough) {  // The check would recompute nearly all.
    narrow_ = narrow_ && ledger_.noise() < most_narrow_noise;
    shrinking_.restore([](Indices, const Terms&) {});
    refresh(shrinking_.active());
  } else {
    shrinking_.restore([&](Indices variables, const Terms& missed) {
      narrow_ ? access_.subtract<float>(missed, variables, dual_)
              : access_.subtract<double>(missed, variables, dual_);
    });
  }
  work_at_restore_ = work();
}

void Solver::recompute(Indices variables, const Terms& support) {
  for (const Index i : variables) dual_.residual(i) = problem_.sign(i);
  access_.subtract<double>(support, variables, dual_);
}

// Computes these residuals afresh, in float64.
void Solver::refresh(Indices variables) {
  const Terms support = dual_.support();
  support_size_ = support.variables.size();
  if (access_.holds_whole_matrix<double>() && !variables.empty())
    variables = shrinking_.active();  // All cost less than some.
  recompute(variables, support);
  ledger_.settle(variables, support);
}

// Takes the stopping test on the float64 kernel. If that fails, decides whether and how to go on.
std::optional<Outcome> Solver::verify(bool stalled) {
  constexpr int most_failed_checks = 3;
  if (!dual_.is_finite()) {
    if (!std::exchange(narrow_, false))
      refuse("The fit overflows float64. Lower C. If X is not yet scaled, pass standardize=True.");
    access_.drop_caches();
    refresh(shrinking_.active());
    return std::nullopt;
  }
  const bool noisy = ledger_.noise() > most_narrow_noise;
  const double negligible = 1e-6 * settings_.tolerance;
  dual_.sweep_dust(negligible, kernels_.magnitude);
  if (narrow_ && !stalled && ledger_.noise() < settings_.tolerance) {
    const Terms support = dual_.support();
    ledger_.settle_extremes(dual_, negligible, [&](Indices variables) { recompute(variables, support); });
    if (extremes().gap() <= settings_.tolerance) return Outcome::converged;
  }
  refresh(ledger_.doubtful(dual_, negligible));
  const double gap = std::max(extremes().gap(), 0.0);
  if (gap <= settings_.tolerance && ledger_.noise() <= 4 * settings_.tolerance) return Outcome::converged;
  if (steps_ >= settings_.most_steps) return Outcome::step_limit;

  const bool failed = stalled || !(gap < std::exchange(verified_gap_, gap) / 2);
  if (narrow_ && (failed || noisy)) {
    narrow_ = false;
    access_.drop_caches();
  } else if (failed && ++failed_checks_ == most_failed_checks) {
    return gap <= settings_.tolerance ? Outcome::converged : Outcome::rounding;
  }
  return std::nullopt;
}

}  // namespace hanbetsu::svm
