// The normal and Student's distributions, as intervals and tests need them.
#pragma once

#include <cmath>
#include <optional>

#include "runtime/distributions.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu::metrics {

/// Student's degrees of freedom, or none for the normal distribution.
using Freedom = std::optional<double>;

/// The chance of a value further from 0 than z.
inline double two_sided_tail(double z, Freedom freedom = {}) {
  return freedom ? f_tail(z * z, 1, *freedom) : 2 * normal_tail(std::abs(z));
}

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
inline double critical_value(double level, Freedom freedom = {}) {
  if (!(level > 0 && level < 1)) refuse("level is ", level, ". Give a value between 0 and 1, such as 0.95.");
  const auto within = [&](double z) { return two_sided_tail(z, freedom) > 1 - level; };
  double beyond = 4;
  while (within(beyond)) beyond *= 2;
  return bisect(0, beyond, within);
}

}  // namespace hanbetsu::metrics
