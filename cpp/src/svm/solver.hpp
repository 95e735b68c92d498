// Solves the dual problem (dual.hpp) in two levels. Each round picks a block of the worst violators, solves
// the block on its own small kernel matrix, and then updates the other residuals for the variables that
// moved.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>

#include "svm/dual.hpp"
#include "svm/kernel_access.hpp"
#include "svm/kernel_matrix.hpp"
#include "svm/memory_budget.hpp"
#include "svm/newton_schedule.hpp"
#include "svm/rounding.hpp"
#include "svm/shrinking.hpp"
#include "svm/working_set.hpp"

namespace hanbetsu::svm {

struct SolverSettings {
  double tolerance;
  std::size_t most_steps;
  MemoryBudget* memory;
  /// Told the steps so far, the number of active variables and the gap, before each round.
  std::function<void(std::size_t, std::size_t, double)> progress = {};
};

/// Reasons of the caller's own to end a solve early.
struct SolverLimits {
  double work = std::numeric_limits<double>::infinity();  ///< In floating-point operations.
  double gain = std::numeric_limits<double>::infinity();  ///< In the objective.
};

enum class Outcome : std::uint8_t { converged, step_limit, rounding, work_limit, gain_limit };

class Solver {
 public:
  Solver(const Kernels& kernels, const DualProblem& problem, SolverSettings settings, double c);

  void raise_penalty(double c);
  /// For a new solver. `beta` must be feasible.
  void start_from(std::span<const double> beta);

  /// Unless one of `limits` ends it, the residuals that decide the gap are those of the float64 kernel.
  Outcome solve(SolverLimits limits = {});

  [[nodiscard]] const Dual& dual() const { return dual_; }
  [[nodiscard]] std::size_t steps() const { return steps_; }
  /// The share of these variables that are support vectors, or inside the margin and so likely to become one.
  [[nodiscard]] double share_inside(Indices variables) const;

 private:
  [[nodiscard]] double goal() const;
  [[nodiscard]] double work() const { return step_work_ + access_.work(); }
  [[nodiscard]] Extremes extremes() const { return dual_.extremes(shrinking_.active()); }
  [[nodiscard]] bool restore_due() const;

  bool advance(const Extremes& extremes);
  template <class T>
  bool smo_round(const Extremes& extremes);
  void newton_round(const Extremes& extremes);
  template <class T, class Method>
  std::size_t solve_block(Indices variables, const Extremes& extremes, T* room, const Method& method);

  void restore(bool finishing);
  void recompute(Indices variables, const Terms& support);
  void refresh(Indices variables);
  std::optional<Outcome> verify(bool stalled);

  const Kernels& kernels_;
  const DualProblem& problem_;
  SolverSettings settings_;
  Dual dual_;
  Shrinking shrinking_;
  RoundingLedger ledger_;
  NewtonSchedule schedule_;
  KernelAccess access_;
  WorkingSet working_set_;
  bool narrow_;  // Whether rounds run in float32.

  std::size_t steps_ = 0;
  std::size_t support_size_ = 0;
  double gain_ = 0;
  double step_work_ = 0;  // All the work but that of `access_`.
  double work_at_restore_ = 0;
  double verified_gap_ = 0;
  int failed_checks_ = 0;
};

}  // namespace hanbetsu::svm
