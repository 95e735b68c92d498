// Checking a decision rule against the model that is to use it.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hanbetsu/model.hpp"
#include "model/scorer.hpp"

namespace hanbetsu {

/// Refuses priors that are not one probability per class. Returns them scaled to sum to 1; none stay none.
std::vector<double> checked_priors(std::span<const double> priors, std::size_t n_classes);

/// Refuses a rule that such a model cannot follow. It needs only `n_classes` and `has_probabilities`, so a
/// long fit can ask before it starts.
void check_rule(const DecisionRule& rule, const ScorerShape& shape);

}  // namespace hanbetsu
