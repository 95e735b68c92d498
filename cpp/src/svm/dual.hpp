// The dual problem of one two-class machine. With y = +1 or -1 and beta = y alpha:
//
//   minimise  beta' K beta / 2 - y' beta   subject to  sum(beta) = 0,  lower <= beta <= upper,
//
// where the bounds are [0, C weight] for y = +1 and [-C weight, 0] for y = -1. The residual y - K beta is
// minus the gradient. At the optimum no variable that can rise has a larger residual than one that can fall;
// the largest such excess is the KKT gap.
#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "svm/row.hpp"

namespace hanbetsu::svm {

struct DualProblem {
  std::vector<Index> points;  ///< Each variable's point in the kernel matrix.
  std::vector<double> weights;
  std::size_t positives = 0;  ///< They come first.

  [[nodiscard]] std::size_t size() const { return points.size(); }
  [[nodiscard]] double sign(std::size_t variable) const { return variable < positives ? 1 : -1; }
  [[nodiscard]] std::vector<Index> points_of(Indices variables) const;
  /// The total weight of the positives, and of the negatives.
  [[nodiscard]] std::pair<double, double> class_totals() const;
};

struct Extremes {
  double top = -std::numeric_limits<double>::infinity();    ///< Among the variables that can rise.
  double bottom = std::numeric_limits<double>::infinity();  ///< Among those that can fall.
  Index top_variable = 0;
  Index bottom_variable = 0;
  std::size_t free = 0;

  [[nodiscard]] double gap() const { return top - bottom; }
};

/// A sparse vector over the variables.
struct Terms {
  std::vector<Index> variables;
  std::vector<double> values;

  void add(Index variable, double value) {
    if (value == 0) return;
    variables.push_back(variable);
    values.push_back(value);
  }
};

/// A feasible point and its residuals.
class Dual {
 public:
  /// At beta = 0.
  Dual(const DualProblem& problem, double c);

  [[nodiscard]] std::size_t size() const { return beta_.size(); }
  [[nodiscard]] double beta(std::size_t i) const { return beta_[i]; }
  [[nodiscard]] double lower(std::size_t i) const {
    return i < problem_.positives ? 0 : -c_ * problem_.weights[i];
  }
  [[nodiscard]] double upper(std::size_t i) const {
    return i < problem_.positives ? c_ * problem_.weights[i] : 0;
  }
  double& residual(std::size_t i) { return states_[i].residual; }
  [[nodiscard]] double residual(std::size_t i) const { return states_[i].residual; }
  /// The residual if the variable can move that way, otherwise an infinity that loses every comparison.
  [[nodiscard]] double rising(std::size_t i) const { return states_[i].residual - states_[i].cannot_rise; }
  [[nodiscard]] double falling(std::size_t i) const { return states_[i].residual + states_[i].cannot_fall; }
  [[nodiscard]] bool is_free(std::size_t i) const {
    return states_[i].cannot_rise + states_[i].cannot_fall == 0;
  }

  /// Leaves the residuals to the caller.
  void set_beta(std::size_t i, double value);

  /// If only rounding keeps any variable off its bound, puts them all on their bounds: a lone free variable
  /// would set the intercept at one end of its range. The residuals stay, so it does nothing if one would
  /// move by more than `negligible` and its own rounding. `magnitudes` are the kernel's, by point.
  void sweep_dust(double negligible, std::span<const double> magnitudes);

  /// Moves to a larger C, and returns the factor by which it scaled beta for a good start there.
  double raise_penalty(double c);

  [[nodiscard]] Extremes extremes(Indices variables) const;
  /// `extremes` does not see a residual that is NaN.
  [[nodiscard]] bool is_finite() const;
  [[nodiscard]] Terms support() const;
  /// The intercept that these residuals imply.
  [[nodiscard]] double intercept(const Extremes& extremes) const;
  /// beta' K beta, the squared length of the weight vector.
  [[nodiscard]] double squared_norm() const;

 private:
  // What every scan reads, in 16 bytes.
  struct State {
    double residual;
    float cannot_rise;
    float cannot_fall;
  };

  const DualProblem& problem_;
  double c_;
  std::vector<double> beta_;
  std::vector<State> states_;
};

/// 0, 1, ..., count - 1.
std::vector<Index> all_indices(std::size_t count);

}  // namespace hanbetsu::svm
