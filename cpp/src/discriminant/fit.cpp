#include "discriminant/fit.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "discriminant/regularise.hpp"
#include "runtime/checks.hpp"
#include "runtime/dense.hpp"
#include "runtime/parallel.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

void check_share(double value, std::string_view name) {
  if (!(value >= 0 && value <= 1)) refuse(name, " must be from 0 to 1, not ", value, ".");
}

// Scores lose digits as a class lies further from the centre, in units of its own spread. So the centre is
// each column's median of the class means, which one stray class cannot move. For QDA, tight classes weigh
// more; one without spread is shrunk, and so is not tight.
std::vector<double> centre_of(const ClassMoments& moments, bool quadratic) {
  struct Vote {
    double mean;
    double weight;
  };
  constexpr std::size_t block_features = 512;
  constexpr double work_per_vote = 100;
  const bool by_spread = quadratic && !moments.is_wide();
  std::vector<std::size_t> present;
  for (std::size_t k = 0; k < moments.n_classes(); ++k) {
    if (moments.weights[k] > 0) present.push_back(k);
  }
  if (!by_spread && present.size() == 2) present.pop_back();  // The first wins a tie.
  std::vector<double> centre(moments.n_features());
  parallel_blocks(centre.size(), block_features, work_per_vote * static_cast<double>(present.size() - 1),
                  [&](Range block) {
                    const Scratch<Vote> votes(present.size());
                    for (std::size_t j = block.begin; j < block.end; ++j) {
                      double half = 0;
                      for (std::size_t n = 0; n < present.size(); ++n) {
                        const std::size_t k = present[n];
                        votes[n] = {moments.anchors(k, j) + moments.offsets(k, j), 1};
                        if (by_spread) {
                          const double variance = moments.square(k)(j, j) / moments.weights[k];
                          votes[n].weight = variance > 0 ? 1 / std::sqrt(variance) : 0;
                        }
                        half += votes[n].weight / 2;
                      }
                      if (present.size() > 2)
                        std::ranges::sort(std::span(votes.data(), present.size()), {}, &Vote::mean);
                      std::size_t median = 0;
                      while (median + 1 < present.size() && (half -= votes[median].weight) > 0) ++median;
                      centre[j] = votes[median].mean;
                    }
                  });
  return centre;
}

Matrix deviations_of(const ClassMoments& moments, std::span<const double> centre) {
  Matrix deviations(moments.n_classes(), moments.n_features());
  for (std::size_t k = 0; k < moments.n_classes(); ++k) {
    for (std::size_t j = 0; moments.weights[k] > 0 && j < centre.size(); ++j) {
      deviations(k, j) = (moments.anchors(k, j) - centre[j]) + moments.offsets(k, j);
    }
  }
  return deviations;
}

void fit_quadratic(DiscriminantFit& fit) {
  estimate_precisions(fit, {});
  for (const Precision& precision : fit.precisions) fit.constants.push_back(-precision.log_determinant / 2);
}

void fit_linear(DiscriminantFit& fit) {
  const std::size_t features = fit.n_features();
  const Matrix& means = fit.deviations;
  if (fit.n_classes() > 2) {
    fit.coefficients = estimate_precisions(fit, means.view());
    for (std::size_t k = 0; k < fit.n_classes(); ++k) {
      fit.constants.push_back(-dot(fit.coefficients.row(k), means.row(k), features) / 2);
    }
    return;
  }
  fit.coefficients = Matrix(2, features);
  double* const second = fit.coefficients.row(1);
  for (std::size_t j = 0; j < features; ++j) second[j] = means(1, j) - means(0, j);
  const Matrix direction = estimate_precisions(fit, {second, 1, features});
  std::ranges::copy(direction.cells(), second);
  const auto along = [&](std::size_t k) { return dot(direction.row(0), means.row(k), features); };
  fit.constants = {0, -(along(0) + along(1)) / 2};
}

[[noreturn]] void refuse_overflow() {
  refuse("The values of X, or the distances between its classes, are too large for float64. Rescale X.");
}

}  // namespace

void check_options(const DiscriminantOptions& options) {
  check_share(options.shrinkage, "shrinkage");
  check_share(options.pooling, "pooling");
  check_share(options.reg_param, "reg_param");
  if (options.ddof != 0 && options.ddof != 1) refuse("ddof must be 0 or 1, not ", options.ddof, ".");
  if (!options.quadratic && (options.pooling != 0 || options.reg_param != 0)) {
    refuse("pooling and reg_param are for QDA. Use shrinkage with LDA.");
  }
}

std::vector<double> DiscriminantFit::mean_deviation(std::span<const double> priors) const {
  std::vector<double> mean(n_features());
  for (std::size_t k = 0; k < n_classes(); ++k) {
    for (std::size_t j = 0; j < mean.size(); ++j) mean[j] += priors[k] * deviations(k, j);
  }
  return mean;
}

std::shared_ptr<const DiscriminantFit> fit_moments(std::shared_ptr<const ClassMoments> moments,
                                                   const DiscriminantOptions& options) {
  if (!all_finite(moments->offsets.cells()) || !std::isfinite(moments->total_weight())) refuse_overflow();
  DiscriminantFit fit{options, std::move(moments)};
  fit.centre = centre_of(*fit.moments, options.quadratic);
  fit.deviations = deviations_of(*fit.moments, fit.centre);
  if (options.quadratic) {
    fit_quadratic(fit);
  } else {
    fit_linear(fit);
  }
  if (!all_finite(fit.constants)) refuse_overflow();
  return std::make_shared<const DiscriminantFit>(std::move(fit));
}

}  // namespace hanbetsu
