// The regularised incomplete gamma and beta functions, by their series and continued fractions.
#include "runtime/distributions.hpp"

#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

namespace hanbetsu {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double precision = 1e-15;
// Each expansion needs a few times the square root of its degrees of freedom.
constexpr int most_terms = 100'000;

// std::lgamma writes to a global, so threads may not share it. Large values take Stirling's series.
double log_gamma(double x) {
  if (x < 100) return std::log(std::tgamma(x));
  return (x - 0.5) * std::log(x) - x + std::log(2 * std::numbers::pi) / 2 + (1 - 1 / (30 * x * x)) / (12 * x);
}

// first + a_1 / (b_1 + a_2 / (b_2 + ...)) by Lentz's method, where term(i) gives a_i and b_i.
template <class Term>
double continued_fraction(double first, const Term& term) {
  const auto nonzero = [](double value) { return value == 0 ? 1e-300 : value; };
  double value = nonzero(first);
  double upper = value;
  double lower = 0;
  for (int i = 1; i < most_terms; ++i) {
    const auto [a, b] = term(i);
    upper = nonzero(b + a / upper);
    lower = 1 / nonzero(b + a * lower);
    value *= upper * lower;
    if (!(std::abs(upper * lower - 1) > precision)) break;
  }
  return value;
}

// I_x(a, b) with y = 1 - x, for x below about the mean.
double lower_beta(double x, double y, double a, double b) {
  const double front =
      std::exp(a * std::log(x) + b * std::log(y) + log_gamma(a + b) - log_gamma(a) - log_gamma(b));
  return front / a / continued_fraction(1, [&](int i) {
           const double m = std::floor(i / 2.0);
           const double top = i % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m);
           return std::pair(top * x / ((a + i - 1) * (a + i)), 1.0);
         });
}

}  // namespace

double normal_tail(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

ChiSquare::ChiSquare(double freedom) : shape_(freedom / 2), log_gamma_(log_gamma(shape_)) {}

double ChiSquare::tail(double x) const {
  if (std::isinf(x)) return 0;
  if (x <= 0) return 1;
  const double half = x / 2;
  const double front = std::exp(shape_ * std::log(half) - half - log_gamma_);
  if (half >= shape_ + 1) {
    return front / continued_fraction(half + 1 - shape_, [&](int i) {
             return std::pair(i * (shape_ - i), half + 1 - shape_ + 2 * i);
           });
  }
  double term = 1 / shape_;
  double sum = term;
  for (int i = 1; i < most_terms && term > precision * sum; ++i) sum += term *= half / (shape_ + i);
  return 1 - front * sum;
}

double f_tail(double f, double df1, double df2) {
  if (!(f >= 0 && df1 > 0 && df2 > 0)) return not_a_number;
  if (std::isinf(f)) return 0;
  const double x = df2 / (df2 + df1 * f);
  const double y = df1 * f / (df2 + df1 * f);
  const double a = df2 / 2;
  const double b = df1 / 2;
  return x < (a + 1) / (a + b + 2) ? lower_beta(x, y, a, b) : 1 - lower_beta(y, x, b, a);
}

}  // namespace hanbetsu
