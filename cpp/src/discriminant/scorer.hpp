// A fitted discriminant under some priors.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "discriminant/fit.hpp"
#include "discriminant/forms.hpp"
#include "model/scorer.hpp"
#include "runtime/lazy.hpp"

namespace hanbetsu {

class DiscriminantScorer final : public Scorer {
 public:
  /// No priors means the classes' shares of the weight.
  DiscriminantScorer(std::shared_ptr<const DiscriminantFit> fit, std::span<const double> priors);

  [[nodiscard]] const ScorerShape& shape() const override { return shape_; }
  void class_scores(const Table& table, Range rows, double* out, std::size_t stride) const override;
  void decision_values(const Table& table, Range rows, double* out, std::size_t stride) const override;
  [[nodiscard]] std::shared_ptr<const Scorer> with_priors(std::span<const double> priors) const override;
  void write(ArchiveWriter& archive) const override;

  [[nodiscard]] const DiscriminantFit& fit() const { return *fit_; }
  /// They sum to 1 over the classes that have rows.
  [[nodiscard]] const std::vector<double>& priors() const { return priors_; }
  /// The fit's constants plus the log priors.
  [[nodiscard]] const std::vector<double>& offsets() const { return offsets_; }

  // What few models are asked for is worked out on first use.

  /// LDA's decision function, as forms of x - centre.
  [[nodiscard]] const LinearForm& decision_form() const;
  [[nodiscard]] const std::vector<Matrix>& projected() const;
  [[nodiscard]] const CanonicalAxes& axes() const;

 private:
  std::shared_ptr<const DiscriminantFit> fit_;
  std::vector<double> priors_;
  std::vector<double> offsets_;
  ScorerShape shape_;
  Lazy<LinearForm> decision_form_;
  Lazy<std::vector<Matrix>> projected_;
  Lazy<CanonicalAxes> axes_;
};

}  // namespace hanbetsu
