// The public ways to make a discriminant, and their checks.
#include <algorithm>
#include <cmath>

#include "discriminant/scorer.hpp"
#include "hanbetsu/discriminant.hpp"
#include "model/rule.hpp"
#include "runtime/checks.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

// Lets through a matrix that was symmetric before it was stored as float32.
constexpr double symmetry_tolerance = 1e-6;

std::shared_ptr<const ClassMoments> moments_of(const Dataset& data, bool quadratic) {
  return std::make_shared<const ClassMoments>(
      accumulate(data, keeps_class_scatter(quadratic, data.n_classes, data.table.features)));
}

Model model_of(std::shared_ptr<const DiscriminantFit> fit, Schema schema, DecisionRule rule) {
  return {std::make_shared<const DiscriminantScorer>(std::move(fit), std::span<const double>()),
          std::move(schema), std::move(rule)};
}

[[noreturn]] void refuse_covariance() {
  refuse("covariance must be symmetric and positive definite. Check it, and leave out redundant features.");
}

void set_scatter(MatrixView scatter, ConstMatrixView covariance, double weight) {
  for (std::size_t i = 0; i < scatter.rows; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const double scale = std::sqrt(covariance(i, i)) * std::sqrt(covariance(j, j));
      if (!(scale > 0 && std::abs(covariance(i, j) - covariance(j, i)) <= symmetry_tolerance * scale))
        refuse_covariance();
      scatter(i, j) = weight * (covariance(i, j) + covariance(j, i)) / 2;
    }
  }
}

}  // namespace

Moments::Moments(const Dataset& data, bool quadratic) {
  if (data.table.rows > 0 || data.table.features == 0 || data.n_classes == 0) check_dataset(data);
  parts_ = moments_of(data, quadratic);
}

Moments Moments::merged(const Moments& other) const {
  if (other.parts_->n_features() != parts_->n_features() ||
      other.parts_->n_classes() != parts_->n_classes()) {
    refuse("Rows of ", other.parts_->n_features(), " features in ", other.parts_->n_classes(),
           " classes cannot join rows of ", parts_->n_features(), " features in ", parts_->n_classes(),
           " classes. Give both the same columns and classes.");
  }
  return Moments(std::make_shared<const ClassMoments>(merge(*parts_, *other.parts_)));
}

Moments Moments::among(std::span<const std::size_t> positions, std::size_t n_classes) const {
  if (positions.size() != parts_->n_classes() || positions.back() >= n_classes ||
      std::ranges::adjacent_find(positions, std::greater_equal()) != positions.end()) {
    refuse("Give each of the ", parts_->n_classes(), " classes a position below ", n_classes,
           ", in rising order.");
  }
  if (n_classes == parts_->n_classes()) return *this;
  return Moments(std::make_shared<const ClassMoments>(renumber(*parts_, positions, n_classes)));
}

Model fit_discriminant(const Dataset& data, const DiscriminantOptions& options, DecisionRule rule) {
  check_options(options);
  check_class_totals(check_dataset(data), data.schema);
  check_rule(rule, {.n_classes = data.n_classes, .has_probabilities = true});
  return fit_discriminant(Moments(moments_of(data, options.quadratic)), options, data.schema,
                          std::move(rule));
}

Model fit_discriminant(const Moments& moments, const DiscriminantOptions& options, Schema schema,
                       DecisionRule rule) {
  check_options(options);
  const ClassMoments& parts = *moments.parts();
  if (parts.n_classes() < 2 || parts.n_present() == 0) check_class_totals(parts.weights, schema);
  if (options.quadratic && !parts.per_class)
    refuse("These moments were gathered for LDA. Gather them again for QDA.");
  return model_of(fit_moments(moments.parts(), options), std::move(schema), std::move(rule));
}

Model discriminant_from_statistics(std::span<const double> means, std::size_t n_classes,
                                   std::span<const double> covariances, bool quadratic, Schema schema,
                                   DecisionRule rule) {
  if (n_classes < 2 || means.empty() || means.size() % n_classes != 0) {
    refuse("means must have one row for each of at least two classes.");
  }
  const std::size_t features = means.size() / n_classes;
  ClassMoments moments(n_classes, features, quadratic);
  if (covariances.size() != moments.n_squares() * features * features) {
    refuse("covariance has ", covariances.size(), " values. Give ", moments.n_squares(), " x ", features,
           " x ", features, ".");
  }
  if (!all_finite(means)) {
    refuse("means contains NaN or infinity. Give finite numbers.");
  }
  std::ranges::fill(moments.weights, 1.0);
  std::ranges::copy(means, moments.anchors.row(0));
  moments.allocate_squares();
  for (std::size_t k = 0; k < moments.n_squares(); ++k) {
    set_scatter(moments.square(k), {&covariances[k * features * features], features, features},
                quadratic ? 1 : static_cast<double>(n_classes));
  }
  auto fit = fit_moments(std::make_shared<const ClassMoments>(std::move(moments)), {.quadratic = quadratic});
  if (fit->rank() < features || !fit->regularisation.singular.empty()) refuse_covariance();
  return model_of(std::move(fit), std::move(schema), std::move(rule));
}

}  // namespace hanbetsu
