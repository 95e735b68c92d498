// The axes a solve B a = lambda W a with a'W a = 1, where B = H'H and W is the within-class covariance.
// Each is a = inv(W) b, and the b come from a symmetric eigenproblem of size K or p, whichever is smaller.
#include "discriminant/canonical.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "discriminant/covariance.hpp"
#include "discriminant/eigenvectors.hpp"
#include "runtime/dense.hpp"
#include "runtime/interrupt.hpp"

namespace hanbetsu {
namespace {

// A candidate axis that loses all but this share of its variance to the earlier ones adds nothing to them.
constexpr double least_new_variance = 1e-8;

// Rows b for the axes that separate the classes at all.
Matrix leading_sources(const Precision& precision, const Matrix& root, std::size_t count) {
  if (root.rows() <= root.columns() || precision.is_low_rank()) {
    Matrix small = product(precision.solve(root.view()).view(), root.view().transposed());
    return product(leading_eigenvectors(std::move(small), count).view(), root.view());
  }
  const Matrix whitened = precision.project(root.view().transposed());
  const Matrix vectors = leading_eigenvectors(product(whitened.view(), whitened.view().transposed()), count);
  return product(product(vectors.view(), whitened.view()).view(), root.view());
}

// Axes that are uncorrelated within the classes, by Gram and Schmidt.
class AxisSet {
 public:
  AxisSet(std::size_t count, std::size_t features) : sources_(count, features), axes_(count, features) {}

  [[nodiscard]] bool is_full() const { return size_ == axes_.rows(); }
  Matrix& axes() { return axes_; }

  void offer(const double* source, const double* axis) {
    check_interrupt();
    const std::size_t features = axes_.columns();
    double* const b = sources_.row(size_);
    double* const a = axes_.row(size_);
    std::copy_n(source, features, b);
    std::copy_n(axis, features, a);
    const double variance = dot(a, b, features);
    for (std::size_t i = 0; i < size_; ++i) {
      const double overlap = dot(a, sources_.row(i), features);
      for (std::size_t j = 0; j < features; ++j) a[j] -= overlap * axes_(i, j);
      for (std::size_t j = 0; j < features; ++j) b[j] -= overlap * sources_(i, j);
    }
    const double left = dot(a, b, features);
    const bool is_new = left > least_new_variance * variance;
    const double scale = is_new ? 1 / std::sqrt(left) : 0;
    for (std::size_t j = 0; j < features; ++j) a[j] *= scale;
    for (std::size_t j = 0; j < features; ++j) b[j] *= scale;
    size_ += is_new ? 1 : 0;
  }

 private:
  Matrix sources_;
  Matrix axes_;
  std::size_t size_ = 0;
};

Matrix find_axes(const DiscriminantFit& fit, const Matrix& root, std::size_t count) {
  const Precision& precision = fit.precisions[0];
  AxisSet set(count, fit.n_features());
  if (count == 0) return std::move(set.axes());
  const Matrix sources = leading_sources(precision, root, count);
  const Matrix axes = precision.solve(sources.view());
  for (std::size_t i = 0; i < sources.rows(); ++i) set.offer(sources.row(i), axes.row(i));
  // Where the means span fewer dimensions, the features supply the remaining axes.
  for (std::size_t j = 0; j < fit.n_features() && !set.is_full(); ++j) {
    if (std::ranges::binary_search(fit.regularisation.dropped_features, j)) continue;
    Matrix unit(1, fit.n_features());
    unit(0, j) = 1;
    set.offer(unit.row(0), precision.solve(unit.view()).row(0));
  }
  return std::move(set.axes());
}

// Makes each axis's largest standardised coefficient positive; of those that tie to rounding, the first.
void fix_signs(const DiscriminantFit& fit, Matrix& axes) {
  constexpr double clearly_more = 1 + 1e-8;
  std::vector<double> variances = fit.moments->scatter_diagonal();
  const double divisor = Blend(*fit.moments, fit.options, 0).divisor;
  for (double& variance : variances) variance /= divisor;
  const std::vector<double>& ridge = fit.precisions[0].ridge;
  for (std::size_t j = 0; j < ridge.size(); ++j) variances[j] = variances[j] > 0 ? variances[j] : ridge[j];
  for (std::size_t i = 0; i < axes.rows(); ++i) {
    const std::span axis(axes.row(i), axes.columns());
    double largest = 0;
    for (std::size_t j = 0; j < axis.size(); ++j) {
      const double coefficient = axis[j] * std::sqrt(variances[j]);
      if (std::abs(coefficient) > clearly_more * std::abs(largest)) largest = coefficient;
    }
    for (double& value : axis) value = largest < 0 ? 0 - value : value;
  }
}

}  // namespace

Matrix between_root(const DiscriminantFit& fit, std::span<const double> priors) {
  const std::vector<double> mean = fit.mean_deviation(priors);
  Matrix root = fit.deviations.copy();
  for (std::size_t k = 0; k < root.rows(); ++k) {
    const double scale = std::sqrt(priors[k]);
    for (std::size_t j = 0; j < root.columns(); ++j) root(k, j) = scale * (root(k, j) - mean[j]);
  }
  return root;
}

CanonicalAxes canonical_axes_of(const DiscriminantFit& fit, std::span<const double> priors) {
  const Matrix root = between_root(fit, priors);
  Matrix axes = find_axes(fit, root, std::min(fit.n_classes() - 1, fit.rank()));
  fix_signs(fit, axes);
  CanonicalAxes result{{axes.cells().begin(), axes.cells().end()}, {}, {}};
  const Matrix spread = product(axes.view(), root.view().transposed());
  for (std::size_t i = 0; i < axes.rows(); ++i) {
    result.eigenvalues.push_back(dot(spread.row(i), spread.row(i), spread.columns()));
  }
  const double total = std::accumulate(result.eigenvalues.begin(), result.eigenvalues.end(), 0.0);
  for (const double eigenvalue : result.eigenvalues)
    result.ratios.push_back(total > 0 ? eigenvalue / total : 0);
  return result;
}

std::vector<double> scatter_eigenvalues(const DiscriminantFit& fit, const CanonicalAxes& axes) {
  std::vector<double> eigenvalues = axes.eigenvalues;
  const double scale = fit.moments->total_weight() / Blend(*fit.moments, fit.options, 0).divisor;
  for (double& eigenvalue : eigenvalues) eigenvalue *= scale;
  return eigenvalues;
}

std::vector<double> correlations_of(std::vector<double> eigenvalues) {
  for (double& value : eigenvalues) value = std::sqrt(value / (1 + value));
  return eigenvalues;
}

}  // namespace hanbetsu
