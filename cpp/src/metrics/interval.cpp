// Confidence intervals for one AUC.
//
// DeLong's variance comes from the sample, and so misses what the sample lacks. Where it lacks much, Hanley
// and McNeil's model steps in, which gives the variance that goes with each true AUC.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "hanbetsu/metrics.hpp"
#include "metrics/bootstrap.hpp"
#include "metrics/delong.hpp"
#include "metrics/tails.hpp"

namespace hanbetsu {
namespace {

using namespace metrics;

constexpr std::size_t most_resamples = 10'000'000;

// By simulation, the logit interval keeps its level unless one class outnumbers the other by more than this,
constexpr double harmless_imbalance = 3;
// and the rare class is misranked by fewer rows than this: the usual bound for a normal approximation.
constexpr double enough_misranked_rows = 5;

// Every true AUC from which the observed one lies within z standard errors. The model's variance is
// AUC (1 - AUC) (per_pair + per_row x dependence), in Newcombe's form, which treats both classes alike.
Interval model_interval(double auc, double z, double per_pair, double per_row) {
  const auto plausible = [&](double truth) {
    const double dependence = ((1 - truth) / (2 - truth) + truth / (1 + truth)) / 2;
    return std::pow(auc - truth, 2) <= z * z * truth * (1 - truth) * (per_pair + per_row * dependence);
  };
  return {bisect(auc, 0, plausible), bisect(auc, 1, plausible)};
}

// For a sample that shows no variance, such as a perfect separation.
Interval interval_without_variance(const PairCount& pairs, double z) {
  const auto count = static_cast<double>(pairs.positives * pairs.negatives);
  return model_interval(pairs.auc(), z, 1 / count,
                        static_cast<double>(pairs.positives + pairs.negatives - 2) / count);
}

// Most of a rare class's variance comes from its few hard rows, which a sample often lacks. The model's term
// for that class is then a floor, which sinks to 0 as the imbalance becomes harmless.
Interval widened_for_rare_class(Interval interval, const PairCount& pairs, double z) {
  const auto rare = static_cast<double>(std::min(pairs.positives, pairs.negatives));
  const auto common = static_cast<double>(std::max(pairs.positives, pairs.negatives));
  const double auc = pairs.auc();
  const double per_row = 1 / rare - harmless_imbalance / common;
  if (per_row <= 0 || rare * std::min(auc, 1 - auc) >= enough_misranked_rows) return interval;
  const Interval floor = model_interval(auc, z, 0, per_row);
  return {std::min(interval.low, floor.low), std::max(interval.high, floor.high)};
}

Interval logit_interval(double auc, double margin) {
  const double factor = std::exp(-margin / (auc * (1 - auc)));  // What the lower limit does to the odds.
  return {auc * factor / (auc * factor + (1 - auc)), auc / (auc + (1 - auc) * factor)};
}

double quantile(const std::vector<double>& sorted, double share) {
  const double position = share * static_cast<double>(sorted.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(position), sorted.size() - 2);
  return std::lerp(sorted[below], sorted[below + 1], position - static_cast<double>(below));
}

AucInterval percentile_interval(double auc, std::vector<double> aucs, double level) {
  std::ranges::sort(aucs);
  const auto count = static_cast<double>(aucs.size());
  const double mean = std::accumulate(aucs.begin(), aucs.end(), 0.0) / count;
  const double squares = std::accumulate(aucs.begin(), aucs.end(), 0.0, [&](double sum, double value) {
    return sum + std::pow(value - mean, 2);
  });
  return {auc, squares / (count - 1), quantile(aucs, (1 - level) / 2), quantile(aucs, (1 + level) / 2)};
}

}  // namespace

AucInterval auc_interval(const Scored& data, const IntervalOptions& options) {
  check_unweighted(data, "An interval for the AUC");
  const double z = critical_value(options.level);
  if (options.n_resamples < 2 || options.n_resamples > most_resamples) {
    refuse("n_resamples must be from 2 to ", most_resamples, ". 2000 is usual.");
  }
  check_scored(data);
  const Deal dealt = deal(data);
  const PairCount pairs = dealt.bands.count_pairs();
  const double auc = pairs.auc();
  const double variance = delong_variance(dealt, pairs);
  if (std::isnan(variance)) return {auc, undefined, undefined, undefined};

  const double margin = z * std::sqrt(variance);
  if (options.method == IntervalMethod::wald) {
    return {auc, variance, std::max(auc - margin, 0.0), std::min(auc + margin, 1.0)};
  }
  if (options.method == IntervalMethod::bootstrap && variance > 0) {
    return percentile_interval(auc, resampled_aucs(dealt.bands, options.n_resamples, options.seed),
                               options.level);
  }
  const Interval interval = variance > 0 && auc < 1
                                ? widened_for_rare_class(logit_interval(auc, margin), pairs, z)
                                : interval_without_variance(pairs, z);
  return {auc, variance, interval.low, interval.high};
}

}  // namespace hanbetsu
