// Making a model from a scorer, its names and a rule. Scoring is in scoring.cpp, the file in serving/.
#include "hanbetsu/model.hpp"

#include <utility>

#include "model/rule.hpp"
#include "model/scorer.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

void check_schema(const Schema& schema, const ScorerShape& shape) {
  if (!schema.class_labels.empty() && schema.class_labels.size() != shape.n_classes) {
    refuse("There are ", schema.class_labels.size(), " labels for ", shape.n_classes,
           " classes. Give one per class, or none.");
  }
  if (!schema.feature_names.empty() && schema.feature_names.size() != shape.n_features) {
    refuse("There are ", schema.feature_names.size(), " names for ", shape.n_features,
           " features. Give one per feature, or none.");
  }
}

}  // namespace

Model::Model(std::shared_ptr<const Scorer> scorer, Schema schema, DecisionRule rule)
    : scorer_(std::move(scorer)), schema_(std::move(schema)), rule_(std::move(rule)) {
  check_schema(schema_, scorer_->shape());
  check_rule(rule_, scorer_->shape());
  if (!rule_.priors.empty()) scorer_ = scorer_->with_priors(checked_priors(rule_.priors, n_classes()));
}

ModelKind Model::kind() const { return scorer_->shape().kind; }
std::size_t Model::n_features() const { return scorer_->shape().n_features; }
std::size_t Model::n_classes() const { return scorer_->shape().n_classes; }
std::size_t Model::n_scores() const { return scorer_->shape().n_scores; }
bool Model::has_probabilities() const { return scorer_->shape().has_probabilities; }
double Model::work_per_row() const { return scorer_->shape().work_per_row; }

Model Model::with_rule(DecisionRule rule) const {
  const bool drops_priors = rule.priors.empty() && !rule_.priors.empty();
  return {drops_priors ? scorer_->with_priors({}) : scorer_, schema_, std::move(rule)};
}

Model Model::with_schema(Schema schema) const {
  check_schema(schema, scorer_->shape());
  Model renamed = *this;
  renamed.schema_ = std::move(schema);
  return renamed;
}

}  // namespace hanbetsu
