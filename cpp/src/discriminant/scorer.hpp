// A fitted discriminant under some priors.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "discriminant/fit.hpp"
#include "discriminant/forms.hpp"
#include "model/scorer.hpp"

namespace hanbetsu {

/// A value that is made on first use. There is no lock to be caught in by a fork or an interrupt: threads
/// that race each make it, and one wins.
template <class T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy&) = delete;
  Lazy& operator=(const Lazy&) = delete;
  ~Lazy() { delete value_.load(); }

  template <class Make>
  const T& get(const Make& make) const {
    const T* existing = value_;
    if (existing != nullptr) return *existing;
    auto fresh = std::make_unique<const T>(make());
    return value_.compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
  }

 private:
  mutable std::atomic<const T*> value_ = nullptr;
};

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
