// A small Cholesky pivot shows a dependent column, but a large one proves nothing: the difference of two
// timestamps has a pivot made of their rounding errors. Row j of the inverse factor is the combination that
// pivot j measures, so its length decides.
#include "discriminant/factor.hpp"

#include <cmath>
#include <limits>

#include "runtime/dense.hpp"

namespace hanbetsu {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// Bars the pivots that are only rounding error, and returns whether there were any.
bool bar_false_pivots(const Matrix& whitener, std::span<const double> variances, std::span<double> floors) {
  const Scratch<double> squares(whitener.rows());
  bool found = false;
  for (std::size_t i = 0; i < whitener.rows(); ++i) {
    const double* const row = whitener.row(i);
    for (std::size_t j = 0; j <= i; ++j) squares[j] = row[j] * variances[j];
    const double length = dot(squares.data(), row, i + 1);
    if (length * rank_tolerance < 1 || floors[i] == infinity) continue;
    floors[i] = infinity;
    found = true;
    if (!std::isfinite(length)) break;  // The rows below say nothing yet.
  }
  return found;
}

Matrix null_vectors_of(const Matrix& lower, const Factor& factor) {
  Matrix loadings(factor.dependent.size(), lower.columns());
  Matrix vectors(factor.dependent.size(), lower.columns());
  for (std::size_t i = 0; i < factor.dependent.size(); ++i) {
    std::copy_n(lower.row(factor.dependent[i]), factor.dependent[i], loadings.row(i));
    vectors(i, factor.dependent[i]) = 1;
  }
  multiply_add(vectors.view(), -1, loadings.view(), factor.whitener.view());
  return vectors;
}

std::optional<Factor> factor_of(const Matrix& covariance, bool only_regular) {
  const std::size_t size = covariance.rows();
  const Scratch<double> memory(3 * size);
  const std::span variances(memory.data(), size);
  const std::span floors(memory.data() + size, size);
  const std::span pivots(memory.data() + 2 * size, size);
  for (std::size_t j = 0; j < size; ++j) {
    variances[j] = covariance(j, j);
    floors[j] = rank_tolerance * std::abs(variances[j]);
  }
  Factor factor;
  Matrix lower;  // Kept only if a pivot was skipped.
  while (true) {
    factor.whitener = covariance.copy();
    if (cholesky(factor.whitener.view(), floors) > 0) {
      if (only_regular) return {};
      lower = factor.whitener.copy();
    }
    for (std::size_t j = 0; j < size; ++j) pivots[j] = factor.whitener(j, j);
    invert_lower(factor.whitener.view());
    if (!bar_false_pivots(factor.whitener, variances, floors)) break;
    if (only_regular) return {};
  }

  for (std::size_t j = 0; j < size; ++j) {
    if (pivots[j] == infinity) {
      factor.dependent.push_back(j);
    } else {
      factor.log_determinant += 2 * std::log(pivots[j]);
    }
  }
  if (!factor.dependent.empty()) factor.null_vectors = null_vectors_of(lower, factor);
  return factor;
}

}  // namespace

Factor factorise(const Matrix& covariance) { return *factor_of(covariance, false); }

std::optional<Factor> factorise_regular(const Matrix& covariance) { return factor_of(covariance, true); }

}  // namespace hanbetsu
