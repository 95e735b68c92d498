#include "model/rule.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <string_view>

#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

// Lets through priors that were stored as float32 or printed to six digits.
constexpr double prior_sum_tolerance = 1e-5;

void check_costs(std::span<const double> costs, std::size_t n_classes) {
  if (costs.size() != n_classes * n_classes) {
    refuse("costs has ", costs.size(), " values. Give a ", n_classes, " x ", n_classes,
           " table: row = true class, column = predicted class.");
  }
  bool matters = false;
  for (std::size_t i = 0; i < costs.size(); ++i) {
    if (!(costs[i] >= 0 && std::isfinite(costs[i]))) {
      refuse("costs is ", costs[i], " at row ", i / n_classes, ", column ", i % n_classes,
             ". Costs must be finite and not negative; adding a constant to a row changes no decision.");
    }
    matters |= costs[i] != costs[i - i % n_classes];
  }
  if (!matters)
    refuse("costs are the same whatever is predicted. Make an error cost more than a right answer.");
}

void need_probabilities(std::string_view part, const ScorerShape& shape) {
  if (!shape.has_probabilities) {
    refuse("A rule with ", part,
           " needs probabilities, and this model has none. Fit it with probability=True.");
  }
}

void need_two_classes(std::string_view part, const ScorerShape& shape) {
  if (shape.n_classes != 2) {
    refuse(part, " is for two classes, and this model has ", shape.n_classes,
           ". Use costs or priors instead.");
  }
}

}  // namespace

std::vector<double> checked_priors(std::span<const double> priors, std::size_t n_classes) {
  if (priors.empty()) return {};
  if (priors.size() != n_classes) {
    refuse("priors has ", priors.size(), " values for ", n_classes, " classes. Give one per class.");
  }
  for (const double prior : priors) {
    if (!(prior >= 0)) refuse("priors must be non-negative numbers, not ", prior, ".");
  }
  const double total = std::accumulate(priors.begin(), priors.end(), 0.0);
  if (std::abs(total - 1) > prior_sum_tolerance) {
    refuse("priors must sum to 1, not ", total, ". Divide them by their sum.");
  }
  std::vector<double> scaled(priors.begin(), priors.end());
  for (double& prior : scaled) prior /= total;
  return scaled;
}

void check_rule(const DecisionRule& rule, const ScorerShape& shape) {
  const std::array given = {!rule.costs.empty(), rule.min_probability.has_value(),
                            rule.min_score.has_value()};
  if (std::ranges::count(given, true) > 1) {
    refuse("costs, min_probability and min_score each set the whole decision. Give only one of them.");
  }
  if (!rule.priors.empty()) {
    need_probabilities("priors", shape);
    checked_priors(rule.priors, shape.n_classes);
  }
  if (!rule.costs.empty()) {
    need_probabilities("costs", shape);
    check_costs(rule.costs, shape.n_classes);
  }
  if (rule.min_probability) {
    need_two_classes("min_probability", shape);
    need_probabilities("min_probability", shape);
    if (!(*rule.min_probability >= 0 && *rule.min_probability <= 1)) {
      refuse("min_probability must be from 0 to 1, not ", *rule.min_probability, ".");
    }
  }
  if (rule.min_score) {
    need_two_classes("min_score", shape);
    if (std::isnan(*rule.min_score)) refuse("min_score must be a number, not NaN.");
  }
}

}  // namespace hanbetsu
