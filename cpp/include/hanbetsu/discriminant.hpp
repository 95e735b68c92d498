// Linear and quadratic discriminant analysis. K counts classes and p features; matrices are row-major.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "hanbetsu/data.hpp"
#include "hanbetsu/model.hpp"

namespace hanbetsu {

struct ClassMoments;
class DiscriminantScorer;

struct DiscriminantOptions {
  bool quadratic = false;            ///< A covariance per class (QDA), or one for all (LDA).
  double shrinkage = 0;              ///< From 0 to 1, on columns of unit within-class variance.
  bool automatic_shrinkage = false;  ///< Use the OAS amount in place of `shrinkage`.
  double pooling = 0;                ///< QDA: Friedman's lambda, from 0 to 1.
  double reg_param = 0;              ///< QDA: the covariance S becomes (1 - r) S + r I.
  double ddof = 0;                   ///< Taken off the scatter's divisor for each class.
};

/// All that a discriminant needs to know of some rows: each class's weight, mean and scatter.
/// Immutable and cheap to copy. Any class, or all, may be empty.
class Moments {
 public:
  Moments(const Dataset& data, bool quadratic);
  explicit Moments(std::shared_ptr<const ClassMoments> parts) : parts_(std::move(parts)) {}

  /// The moments of both sets of rows.
  [[nodiscard]] Moments merged(const Moments& other) const;
  /// The same rows among more classes: class k becomes positions[k], which must rise.
  [[nodiscard]] Moments among(std::span<const std::size_t> positions, std::size_t n_classes) const;
  [[nodiscard]] const std::shared_ptr<const ClassMoments>& parts() const { return parts_; }

  [[nodiscard]] std::vector<std::byte> to_bytes() const;
  static Moments from_bytes(std::span<const std::byte> bytes);

 private:
  std::shared_ptr<const ClassMoments> parts_;
};

Model fit_discriminant(const Dataset& data, const DiscriminantOptions& options = {}, DecisionRule rule = {});

/// A class without rows gets probability 0.
Model fit_discriminant(const Moments& moments, const DiscriminantOptions& options = {}, Schema schema = {},
                       DecisionRule rule = {});

/// From K x p means, and one p x p covariance (LDA) or K of them (QDA). Priors are equal by default.
Model discriminant_from_statistics(std::span<const double> means, std::size_t n_classes,
                                   std::span<const double> covariances, bool quadratic, Schema schema = {},
                                   DecisionRule rule = {});

/// What the fit did about singular data.
struct Regularisation {
  std::vector<double> shrinkage;                 ///< One per covariance.
  std::vector<std::size_t> singular;             ///< The covariances that were shrunk because they had to be.
  std::vector<std::size_t> dropped_features;     ///< Constant, or exact combinations of earlier ones.
  std::vector<std::size_t> separating_features;  ///< Constant within every class, yet not between them.
};

/// The decision function of LDA is coefficients * x + intercepts, with one row for two classes.
struct LinearForm {
  std::vector<double> coefficients;
  std::vector<double> intercepts;
};

/// The directions that separate the classes best, in falling order.
struct CanonicalAxes {
  std::vector<double> directions;   ///< Axes x p, each of unit within-class variance.
  std::vector<double> eigenvalues;  ///< Between-class over within-class variance.
  std::vector<double> ratios;       ///< Each eigenvalue's share of their sum.
};

/// The log-odds of `chosen` against `rival` for each row, as a baseline plus one term per feature.
struct Explanation {
  std::vector<std::int32_t> chosen;
  std::vector<std::int32_t> rival;
  std::vector<double> baselines;
};

/// An F test, or with df2 = 0 a chi-square test.
struct Test {
  double statistic = 0;
  double df1 = 0;
  double df2 = 0;
  double p_value = 0;
};

/// The classical description of the training data: no priors, and no shrinkage unless the data are singular.
/// Then the multivariate tests are NaN.
struct DiscriminantSummary {
  std::vector<double>
      eigenvalues;  ///< Of the within-class scatter's inverse times the between-class scatter.
  std::vector<double> ratios;
  std::vector<double> correlations;
  std::vector<double> wilks_lambdas;  ///< Of each axis and all after it.
  std::vector<Test> wilks_tests;      ///< By Rao's approximation.
  std::vector<double> standardised;   ///< Axes x p coefficients of columns of unit within-class variance.
  std::vector<double> structure;      ///< Axes x p correlations with the features, over all rows.
  std::vector<Test> univariate;       ///< One per feature.
  std::optional<Test> box_m;          ///< None if a class's covariance is singular or was not kept.
};

/// What is particular to a Model that is an LDA or a QDA.
class DiscriminantModel {
 public:
  explicit DiscriminantModel(Model model);

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const DiscriminantOptions& options() const;
  [[nodiscard]] const Regularisation& regularisation() const;
  /// To merge with those of more rows. Refuses a model that was made from statistics.
  [[nodiscard]] Moments moments() const;
  [[nodiscard]] const std::vector<double>& class_weights() const;
  [[nodiscard]] const std::vector<double>& priors() const;
  [[nodiscard]] std::vector<double> means() const;
  /// One p x p matrix for LDA and K for QDA, as regularised.
  [[nodiscard]] std::vector<double> covariances() const;

  /// K squared distances to the class means per row.
  void mahalanobis(const Table& table, std::span<double> distances) const;
  /// The chi-square tail probabilities of those distances.
  void typicality(const Table& table, std::span<double> probabilities) const;
  /// Writes p contributions per row.
  [[nodiscard]] Explanation explain(const Table& table, std::span<double> contributions) const;
  /// For each of `features`, the first of them that a chain of strong within-class correlations leads to.
  [[nodiscard]] std::vector<std::size_t> correlated_groups(std::span<const std::size_t> features) const;
  [[nodiscard]] DiscriminantSummary summary() const;

  // The rest are for LDA only.

  [[nodiscard]] LinearForm linear_form() const;
  [[nodiscard]] const CanonicalAxes& canonical_axes() const;
  /// Of the axes under the classes' shares of the training weight, whatever the priors and `ddof`.
  [[nodiscard]] std::vector<double> canonical_correlations() const;
  /// Each row's place on the first `n_axes` axes, from the prior-weighted mean.
  void transform(const Table& table, std::size_t n_axes, std::span<double> variates) const;
  /// The prior-weighted covariance of the class means.
  [[nodiscard]] std::vector<double> between_covariance() const;
  /// Between-class over within-class variance along `direction`.
  [[nodiscard]] double fisher_criterion(std::span<const double> direction) const;
  /// K x K squared distances between the class means.
  [[nodiscard]] std::vector<double> separation() const;
  /// For two normal classes, the chance that the model's rule is wrong.
  [[nodiscard]] double expected_error() const;

 private:
  [[nodiscard]] const DiscriminantScorer& linear_scorer() const;

  Model model_;
  const DiscriminantScorer* scorer_;
};

/// What Model's calls of the same meaning give, for each row from a fit that did not see it.
struct HeldOut {
  std::vector<std::int32_t> classes;
  std::vector<double> scores;
  std::vector<double> probabilities;
};

/// `folds` numbers each row's fold from 0; none means leave-one-out. Priors keep their values for all rows.
HeldOut discriminant_out_of_fold(const Dataset& data, std::span<const std::int64_t> folds,
                                 const DiscriminantOptions& options = {}, DecisionRule rule = {});

/// The weighted share of pairs, one row of each of two classes, that a fit without both puts in order.
double discriminant_leave_pair_out_auc(const Dataset& data, const DiscriminantOptions& options = {});

}  // namespace hanbetsu
