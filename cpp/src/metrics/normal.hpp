// The standard normal distribution, as intervals and tests need it.
#pragma once

#include <cmath>
#include <numbers>

#include "runtime/refuse.hpp"

namespace hanbetsu::metrics {

/// The chance of a value further from 0 than z.
inline double two_sided_tail(double z) { return std::erfc(std::abs(z) / std::numbers::sqrt2); }

/// The point between `holds` and `fails` where `condition` stops holding.
template <class Condition>
double bisect(double holds, double fails, const Condition& condition) {
  constexpr int halvings = 60;
  for (int i = 0; i < halvings; ++i) {
    const double middle = (holds + fails) / 2;
    (condition(middle) ? holds : fails) = middle;
  }
  return holds;
}

/// The z for which a share `level` of the distribution lies within z of 0.
inline double critical_value(double level) {
  if (!(level > 0 && level < 1)) refuse("level is ", level, ". Give a value between 0 and 1, such as 0.95.");
  constexpr double beyond_any_level = 9;
  return bisect(0, beyond_any_level, [&](double z) { return two_sided_tail(z) >= 1 - level; });
}

}  // namespace hanbetsu::metrics
