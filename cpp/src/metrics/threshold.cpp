// The point of the ROC curve that best meets a goal. Of equally good points, the highest threshold wins.
#include <cmath>
#include <limits>
#include <utility>

#include "hanbetsu/metrics.hpp"
#include "metrics/ranking.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

using namespace metrics;
using Merit = std::pair<double, double>;  // Higher is better. The second breaks ties.

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr Merit ruled_out{-infinity, -infinity};

void check_goal(const ThresholdGoal& goal) {
  if (int{goal.miss_cost.has_value()} + int{goal.min_sensitivity.has_value()} +
          int{goal.min_specificity.has_value()} >
      1) {
    refuse("Give at most one of miss_cost, min_sensitivity and min_specificity.");
  }
  if (goal.miss_cost && !(*goal.miss_cost > 0 && std::isfinite(*goal.miss_cost))) {
    refuse("miss_cost is ", *goal.miss_cost,
           ". Give the cost of a miss in false alarms, finite and above 0.");
  }
  const double least = goal.min_sensitivity.value_or(goal.min_specificity.value_or(0));
  if (!(least >= 0 && least <= 1)) {
    refuse(goal.min_sensitivity ? "min_sensitivity" : "min_specificity", " is ", least,
           ". Give a rate from 0 to 1.");
  }
}

class Judge {
 public:
  Judge(const ThresholdGoal& goal, Weight total) : goal_(goal), total_(total), scale_(unit_scales(total)) {}

  [[nodiscard]] double sensitivity(Weight flagged) const { return flagged.positives / total_.positives; }
  [[nodiscard]] double specificity(Weight flagged) const {
    return (total_.negatives - flagged.negatives) / total_.negatives;
  }

  [[nodiscard]] Merit merit(Weight flagged) const {
    const auto [fp, tp] = flagged;
    if (goal_.miss_cost) return {-(*goal_.miss_cost * (total_.positives - tp) + fp), 0};
    if (goal_.min_sensitivity)
      return sensitivity(flagged) >= *goal_.min_sensitivity ? Merit{-fp, tp} : ruled_out;
    if (goal_.min_specificity)
      return specificity(flagged) >= *goal_.min_specificity ? Merit{tp, -fp} : ruled_out;
    // Youden's index times both totals: with whole weights, equal indices stay equal.
    return {(tp * scale_.positives) * (total_.negatives * scale_.negatives) -
                (fp * scale_.negatives) * (total_.positives * scale_.positives),
            0};
  }

 private:
  ThresholdGoal goal_;
  Weight total_;
  Weight scale_;
};

struct Candidate {
  Merit merit = ruled_out;
  Key key = 0;
  Weight flagged = {};
  Key first_key = std::numeric_limits<Key>::max();  // Of all the steps that were considered.
};

Candidate best_step(const Judge& judge, const Steps& steps) {
  Candidate best;
  for (std::size_t i = 1; i <= steps.size; ++i) {
    const Merit merit = judge.merit(steps.flagged[i]);
    if (merit > best.merit) best = {merit, steps.keys[i], steps.flagged[i]};
  }
  if (steps.size > 0) best.first_key = steps.keys[1];
  return best;
}

bool is_float(Element element) { return element == Element::float64 || element == Element::float32; }

// Finite where the score's type allows, so that a decision rule can hold it.
double value_above(Key key, Element element) {
  double score = 0;
  if (is_float(element)) --key;
  scores_of(&key, 1, element, &score);
  return is_float(element) ? score : std::max(score + 1, std::nextafter(score, infinity));
}

}  // namespace

Threshold best_threshold(const Scored& data, const ThresholdGoal& goal) {
  check_goal(goal);
  const Bands bands = find_bands(data);
  const Weight total = bands.total_weight();
  if (total.negatives == 0 || total.positives == 0) return {undefined, undefined, undefined};

  const Judge judge(goal, total);
  Candidate best;
  Key first_key = best.first_key;
  for (const Candidate& candidate :
       bands.map_steps([&](const Steps& steps) { return best_step(judge, steps); })) {
    if (candidate.merit > best.merit) best = candidate;
    first_key = std::min(first_key, candidate.first_key);
  }
  const Element element = data.scores.element;
  if (judge.merit({}) > best.merit) return {value_above(first_key, element), 0, 1};

  Threshold result{0, judge.sensitivity(best.flagged), judge.specificity(best.flagged)};
  scores_of(&best.key, 1, element, &result.threshold);
  if (!is_float(element)) result.integer_threshold = integer_score_of(best.key, element);
  return result;
}

}  // namespace hanbetsu
