#include "discriminant/scorer.hpp"

#include <algorithm>
#include <cmath>

#include "discriminant/canonical.hpp"
#include "discriminant/file.hpp"
#include "runtime/dense.hpp"
#include "runtime/dense_tiles.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

// The log prior of a class without rows. It gives a probability of 0, and is not taken for an overflow.
constexpr double absent_score = -1e300;

std::vector<double> priors_among_present(const ClassMoments& moments, std::span<const double> given) {
  if (given.empty()) return moments.shares();
  std::vector<double> priors(given.begin(), given.end());
  if (moments.n_present() == moments.n_classes()) return priors;
  double total = 0;
  for (std::size_t k = 0; k < priors.size(); ++k) total += priors[k] = moments.weights[k] > 0 ? priors[k] : 0;
  if (total == 0) refuse("Every class that has rows has a prior of 0. Give one of them a prior above 0.");
  for (double& prior : priors) prior /= total;
  return priors;
}

ScorerShape shape_of(const DiscriminantFit& fit) {
  const std::size_t classes = fit.n_classes();
  const std::size_t scores = classes == 2 ? 1 : classes;
  if (fit.options.quadratic) {
    return {ModelKind::quadratic_discriminant, fit.n_features(),  classes, scores, true,
            distance_block_rows(fit),          distance_work(fit)};
  }
  return {ModelKind::linear_discriminant,
          fit.n_features(),
          classes,
          scores,
          true,
          linear_block_rows(classes),
          2.0 * static_cast<double>(scores * fit.n_features())};
}

// With many classes, scikit-learn measures the scores from that of a class at the prior-weighted mean.
LinearForm decision_form_of(const DiscriminantFit& fit, std::span<const double> priors,
                            std::span<const double> offsets) {
  const std::size_t features = fit.n_features();
  if (fit.n_classes() == 2) {
    return {{fit.coefficients.row(1), fit.coefficients.row(1) + features}, {offsets[1] - offsets[0]}};
  }
  const Matrix common = product({priors.data(), 1, priors.size()}, fit.coefficients.view());
  const double constant = dot(common.row(0), fit.mean_deviation(priors).data(), features) / 2;
  LinearForm form;
  for (std::size_t k = 0; k < fit.n_classes(); ++k) {
    for (std::size_t j = 0; j < features; ++j)
      form.coefficients.push_back(fit.coefficients(k, j) - common(0, j));
    form.intercepts.push_back(offsets[k] + constant);
  }
  return form;
}

}  // namespace

DiscriminantScorer::DiscriminantScorer(std::shared_ptr<const DiscriminantFit> fit,
                                       std::span<const double> priors)
    : fit_(std::move(fit)),
      priors_(priors_among_present(*fit_->moments, priors)),
      offsets_(fit_->constants),
      shape_(shape_of(*fit_)) {
  for (std::size_t k = 0; k < offsets_.size(); ++k) {
    offsets_[k] += fit_->moments->weights[k] > 0 ? std::log(priors_[k]) : absent_score;
  }
}

void DiscriminantScorer::class_scores(const Table& table, Range rows, double* out, std::size_t stride) const {
  if (fit_->options.quadratic) {
    distance_forms(*fit_, projected(), offsets_.data(), -0.5, table, rows, {out, stride});
    return;
  }
  const std::size_t first = shape_.n_classes - shape_.n_scores;
  tiles<DenseTiles>().fill(out, first * stride, offsets_[0]);
  linear_forms(fit_->coefficients.view().row_block({first, shape_.n_classes}), &offsets_[first],
               fit_->centre.data(), table, rows, {out + first * stride, stride});
}

void DiscriminantScorer::decision_values(const Table& table, Range rows, double* out,
                                         std::size_t stride) const {
  if (shape_.n_classes == 2) {
    const Scratch<double> both(2 * stride);
    class_scores(table, rows, both.data(), stride);
    for (std::size_t i = 0; i < rows.size(); ++i) out[i] = both[stride + i] - both[i];
  } else if (fit_->options.quadratic) {
    class_scores(table, rows, out, stride);
  } else {
    const LinearForm& form = decision_form();
    linear_forms({form.coefficients.data(), shape_.n_scores, shape_.n_features}, form.intercepts.data(),
                 fit_->centre.data(), table, rows, {out, stride});
  }
}

std::shared_ptr<const Scorer> DiscriminantScorer::with_priors(std::span<const double> priors) const {
  return std::make_shared<const DiscriminantScorer>(fit_, priors);
}

void DiscriminantScorer::write(ArchiveWriter& archive) const { write_discriminant(archive, *fit_); }

const LinearForm& DiscriminantScorer::decision_form() const {
  return decision_form_.get([&] { return decision_form_of(*fit_, priors_, offsets_); });
}

const std::vector<Matrix>& DiscriminantScorer::projected() const {
  return projected_.get([&] { return projected_means(*fit_); });
}

const CanonicalAxes& DiscriminantScorer::axes() const {
  return axes_.get([&] { return canonical_axes_of(*fit_, priors_); });
}

}  // namespace hanbetsu
