// A fitted classifier of any kind: scoring, the decision rule, and the model file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "hanbetsu/data.hpp"

namespace hanbetsu {

class Scorer;

enum class ModelKind : std::uint8_t { linear_discriminant, quadratic_discriminant, support_vector_machine };

/// How scores become labels. At most one of `costs`, `min_probability` and `min_score` may be set.
struct DecisionRule {
  std::vector<double> priors =
      {};                          ///< One per class, or none for the classes' shares of the training weight.
  std::vector<double> costs = {};  ///< Row-major K x K, row = true class; or none for 1 per error.
  std::optional<double> min_probability = {};  ///< Two classes: predict class 1 from this probability up.
  std::optional<double> min_score = {};        ///< Two classes: predict class 1 from this decision value up.
};

/// Immutable, cheap to copy, and safe to share between threads. Scoring writes row-major results into the
/// caller's buffer, and gives a row the same bits whatever batch it comes in.
class Model {
 public:
  Model(std::shared_ptr<const Scorer> scorer, Schema schema, DecisionRule rule = {});

  [[nodiscard]] ModelKind kind() const;
  [[nodiscard]] std::size_t n_features() const;
  [[nodiscard]] std::size_t n_classes() const;
  /// Values per row from decision_function: 1 for two classes.
  [[nodiscard]] std::size_t n_scores() const;
  [[nodiscard]] bool has_probabilities() const;
  /// About how many floating-point operations scoring one row takes.
  [[nodiscard]] double work_per_row() const;
  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] const DecisionRule& rule() const { return rule_; }
  [[nodiscard]] const std::shared_ptr<const Scorer>& scorer() const { return scorer_; }

  void predict(const Table& table, std::span<std::int32_t> classes) const;
  void decision_function(const Table& table, std::span<double> scores) const;
  void predict_proba(const Table& table, std::span<double> probabilities) const;
  void predict_log_proba(const Table& table, std::span<double> log_probabilities) const;

  /// The same fit under another rule, which replaces this one whole.
  [[nodiscard]] Model with_rule(DecisionRule rule) const;
  [[nodiscard]] Model with_schema(Schema schema) const;

  [[nodiscard]] std::vector<std::byte> to_bytes() const;
  /// Atomic: if it fails or the process dies, an older file at `path` stays whole.
  void save(const std::filesystem::path& path) const;
  static Model from_bytes(std::span<const std::byte> bytes);
  static Model load(const std::filesystem::path& path);

 private:
  std::shared_ptr<const Scorer> scorer_;
  Schema schema_;
  DecisionRule rule_;
};

}  // namespace hanbetsu
