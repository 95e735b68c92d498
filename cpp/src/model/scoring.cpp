// From a scorer's blocks to the caller's labels, probabilities and decision values.
//
// A threshold is compared with the very numbers that predict_proba or decision_function would return.
#include <algorithm>
#include <limits>

#include "hanbetsu/model.hpp"
#include "model/batch.hpp"
#include "model/score_tiles.hpp"
#include "model/scorer.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/memory.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double largest = std::numeric_limits<double>::max();

enum class Quantity : std::uint8_t { decision_values, winning_scores, probabilities, log_probabilities };

// A class can be infinitely unlikely while the others still compete. Of two classes, only a prior of 0
// makes one so; any other infinity is an overflow.
std::size_t first_overflow(const ScoreTiles& tile, const Model& model, ScoreBlock block) {
  const bool certain = block.values <= 2 && std::ranges::count(model.rule().priors, 0.0) > 0;
  if (certain && block.values == 1) return tile.first_fault(block, -infinity, infinity, -infinity);
  return tile.first_fault(block, certain || block.values > 2 ? -infinity : -largest, largest, -largest);
}

// Calls finish(tiles, block, first row) for each block of rows, with the checked scores behind `quantity`.
template <class Finish>
void score(const Model& model, const Table& table, Quantity quantity, const Finish& finish) {
  const Scorer& scorer = *model.scorer();
  const ScorerShape& shape = scorer.shape();
  const auto& tile = tiles<ScoreTiles>();
  const std::size_t values = quantity == Quantity::decision_values ? shape.n_scores : shape.n_classes;
  scorer.prepare();
  for_each_block(shape, table.rows, [&](Range rows) {
    const std::size_t stride = round_up(rows.size(), max_lanes<double>);
    const Scratch<double> memory(values * stride);
    const ScoreBlock block{memory.data(), values, rows.size(), stride};

    if (quantity == Quantity::decision_values) {
      scorer.decision_values(table, rows, block.data, stride);
    } else if (quantity == Quantity::winning_scores) {
      scorer.winning_scores(table, rows, block.data, stride);
    } else {
      scorer.class_scores(table, rows, block.data, stride);
    }
    if (const std::size_t row = first_overflow(tile, model, block); row < block.rows) {
      refuse("The scores of row ", rows.begin + row,
             " (counting from 0) overflow float64: its values are too ",
             "large for this model. Check their units, or remove that row.");
    }
    finish(tile, block, rows.begin);
  });
}

void write_values(const Model& model, const Table& table, Quantity quantity, std::span<double> out) {
  const ScorerShape& shape = model.scorer()->shape();
  const bool decision = quantity == Quantity::decision_values;
  if (!decision && !shape.has_probabilities) {
    refuse("This model has no probabilities. Fit it with probability=True, or use decision_function.");
  }
  check_batch(shape, table, out.size(), decision ? shape.n_scores : shape.n_classes);
  score(model, table, quantity, [&](const ScoreTiles& tile, ScoreBlock block, std::size_t first) {
    double* const destination = out.data() + first * block.values;
    if (quantity == Quantity::probabilities) tile.softmax(block, destination);
    if (quantity == Quantity::log_probabilities) tile.log_softmax(block, destination);
    tile.write_rows(block, destination);
  });
}

Quantity quantity_for(const DecisionRule& rule) {
  if (rule.min_score) return Quantity::decision_values;
  return rule.min_probability || !rule.costs.empty() ? Quantity::probabilities : Quantity::winning_scores;
}

}  // namespace

void Model::predict(const Table& table, std::span<std::int32_t> classes) const {
  check_batch(scorer_->shape(), table, classes.size(), 1);
  const std::optional<double> threshold = rule_.min_score ? rule_.min_score : rule_.min_probability;
  const Quantity quantity = quantity_for(rule_);
  score(*this, table, quantity, [&](const ScoreTiles& tile, ScoreBlock block, std::size_t first) {
    if (quantity == Quantity::probabilities) tile.softmax(block, block.data);
    std::int32_t* const out = classes.data() + first;
    if (threshold) {
      const double* const for_class_one = block.data + (block.values - 1) * block.stride;
      std::transform(for_class_one, for_class_one + block.rows, out,
                     [least = *threshold](double value) { return value >= least ? 1 : 0; });
    } else if (rule_.costs.empty()) {
      tile.pick_largest(block, out);
    } else {
      tile.pick_cheapest(block, rule_.costs.data(), out);
    }
  });
}

void Model::decision_function(const Table& table, std::span<double> scores) const {
  write_values(*this, table, Quantity::decision_values, scores);
}

void Model::predict_proba(const Table& table, std::span<double> probabilities) const {
  write_values(*this, table, Quantity::probabilities, probabilities);
}

void Model::predict_log_proba(const Table& table, std::span<double> log_probabilities) const {
  write_values(*this, table, Quantity::log_probabilities, log_probabilities);
}

}  // namespace hanbetsu
