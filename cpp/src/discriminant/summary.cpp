// The classical tests. N is the total weight, K the number of classes that have rows, p the features in use.
#include <algorithm>
#include <cmath>
#include <limits>

#include "discriminant/canonical.hpp"
#include "discriminant/covariance.hpp"
#include "discriminant/factor.hpp"
#include "discriminant/scorer.hpp"
#include "hanbetsu/discriminant.hpp"
#include "runtime/dense.hpp"
#include "runtime/distributions.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

struct Sizes {
  double weight;
  double classes;
  double features;
};

// Too few rows, or weights that count as too few, leave no degree of freedom and so no test.
Test f_test(double f, double df1, double df2) {
  if (df2 < 1) return {not_a_number, df1, not_a_number, not_a_number};
  return {f, df1, df2, f_tail(f, df1, df2)};
}

// Rao's approximation, for the hypothesis that only the first `axis` axes separate the classes.
Test wilks_test(double log_lambda, Sizes sizes, double axis) {
  const double p = sizes.features - axis;
  const double q = sizes.classes - 1 - axis;
  const double root = p * p + q * q > 5 ? std::sqrt((p * p * q * q - 4) / (p * p + q * q - 5)) : 1;
  const double df2 = (sizes.weight - 1 - (sizes.features + sizes.classes) / 2) * root - p * q / 2 + 1;
  return f_test(std::expm1(-log_lambda / root) * df2 / (p * q), p * q, df2);
}

void add_wilks(DiscriminantSummary& summary, Sizes sizes, bool singular) {
  const std::size_t axes = summary.eigenvalues.size();
  summary.wilks_lambdas.resize(axes);
  summary.wilks_tests.resize(axes);
  double log_lambda = singular ? not_a_number : 0;
  for (std::size_t i = axes; i-- > 0;) {
    log_lambda -= std::log1p(summary.eigenvalues[i]);
    summary.wilks_lambdas[i] = std::exp(log_lambda);
    summary.wilks_tests[i] = wilks_test(log_lambda, sizes, static_cast<double>(i));
  }
}

// Each axis a, as a row, times the scatter of all classes.
Matrix times_scatter(const DiscriminantFit& fit, ConstMatrixView axes) {
  const ClassMoments& moments = *fit.moments;
  if (moments.is_wide()) {
    const Residuals z(moments);
    Matrix products(axes.rows, axes.columns);
    z.add_combinations(z.times(axes.transposed()).view().transposed(), products);
    return products;
  }
  Matrix scatter(fit.n_features(), fit.n_features());
  for (std::size_t k = 0; k < moments.n_squares(); ++k) {
    const ConstMatrixView square = moments.square(k);
    for (std::size_t i = 0; i < square.rows; ++i) {
      for (std::size_t j = 0; j <= i; ++j) scatter(j, i) = scatter(i, j) += square(i, j);
    }
  }
  return product(axes, scatter.view());
}

void add_features(DiscriminantSummary& summary, const DiscriminantFit& fit, const CanonicalAxes& found,
                  Sizes sizes) {
  const std::size_t features = fit.n_features();
  const Matrix root = between_root(fit, fit.moments->shares());
  const std::vector<double> within = fit.moments->scatter_diagonal();
  const double freedom = sizes.weight - sizes.classes;
  std::vector<double> total = within;
  for (std::size_t j = 0; j < features; ++j) {
    double between = 0;
    for (std::size_t k = 0; k < root.rows(); ++k) between += sizes.weight * root(k, j) * root(k, j);
    total[j] += between;
    summary.univariate.push_back(
        f_test(between / (sizes.classes - 1) / (within[j] / freedom), sizes.classes - 1, freedom));
  }
  const ConstMatrixView axes{found.directions.data(), found.eigenvalues.size(), features};
  Matrix products = times_scatter(fit, axes);  // With the between-class part: the total scatter.
  multiply_add(products.view(), sizes.weight, product(axes, root.view().transposed()).view(), root.view());
  for (std::size_t i = 0; i < axes.rows; ++i) {
    const double spread = std::sqrt(dot(products.row(i), &axes(i, 0), features));
    for (std::size_t j = 0; j < features; ++j) {
      summary.standardised.push_back(axes(i, j) * std::sqrt(within[j] / sizes.weight));
      summary.structure.push_back(products(i, j) / spread / std::sqrt(total[j]));
    }
  }
}

// Box's test of equal covariances, by his chi-square approximation.
std::optional<Test> box_m(const DiscriminantFit& fit, Sizes sizes) {
  const ClassMoments& moments = *fit.moments;
  if (!moments.per_class || !fit.regularisation.singular.empty() || fit.rank() == 0) return {};
  std::vector<std::size_t> kept;
  for (std::size_t j = 0; j < fit.n_features(); ++j) {
    if (!std::ranges::binary_search(fit.regularisation.dropped_features, j)) kept.push_back(j);
  }
  const double p = sizes.features;
  const double freedom = sizes.weight - sizes.classes;
  double m = freedom * (fit.precisions[0].log_determinant + p * std::log(sizes.weight / freedom));
  double reciprocals = -1 / freedom;
  for (std::size_t k = 0; k < fit.n_classes(); ++k) {
    if (moments.weights[k] == 0) continue;
    const double own = moments.weights[k] - 1;
    const std::optional<Factor> factor = factorise_regular(moments.scatter({k, k + 1}, kept));
    if (own < p || !factor) return {};
    m -= own * (factor->log_determinant - p * std::log(own));
    reciprocals += 1 / own;
  }
  const double chi2 = m * (1 - reciprocals * (2 * p * p + 3 * p - 1) / (6 * (p + 1) * (sizes.classes - 1)));
  const double df = p * (p + 1) * (sizes.classes - 1) / 2;
  return Test{chi2, df, 0, ChiSquare(df).tail(chi2)};
}

}  // namespace

DiscriminantSummary DiscriminantModel::summary() const {
  const std::shared_ptr<const ClassMoments> parts = moments().parts();
  if (parts->n_present() < 2) refuse("A summary needs rows of at least two classes. Add more rows first.");
  const std::shared_ptr<const DiscriminantFit> plain = fit_moments(parts, {});
  const Sizes sizes{parts->total_weight(), static_cast<double>(parts->n_present()),
                    static_cast<double>(plain->rank())};
  CanonicalAxes axes = canonical_axes_of(*plain, parts->shares());
  const std::size_t count = std::min(axes.eigenvalues.size(), parts->n_present() - 1);
  axes.eigenvalues.resize(count);
  axes.ratios.resize(count);

  DiscriminantSummary summary;
  summary.eigenvalues = axes.eigenvalues;
  summary.ratios = axes.ratios;
  summary.correlations = correlations_of(axes.eigenvalues);
  add_wilks(summary, sizes, !plain->regularisation.singular.empty());
  add_features(summary, *plain, axes, sizes);
  summary.box_m = box_m(*plain, sizes);
  return summary;
}

}  // namespace hanbetsu
