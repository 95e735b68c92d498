// Confidence intervals for one AUC.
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

// For a sample that shows no variance, such as a perfect separation: every true AUC from which the observed
// one lies within z standard errors. Those come from Hanley and McNeil's model, with Newcombe's use of the
// mean class size, which treats both classes alike.
Interval model_interval(const PairCount& pairs, double z) {
  const auto positives = static_cast<double>(pairs.positives);
  const auto negatives = static_cast<double>(pairs.negatives);
  const double auc = pairs.auc();
  const auto plausible = [&](double truth) {
    const double dependence = (1 - truth) / (2 - truth) + truth / (1 + truth);
    const double variance =
        truth * (1 - truth) * (1 + ((positives + negatives) / 2 - 1) * dependence) / (positives * negatives);
    return std::pow(auc - truth, 2) <= z * z * variance;
  };
  return {bisect(auc, 0, plausible), bisect(auc, 1, plausible)};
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
  const Interval interval = variance > 0 && auc < 1 ? logit_interval(auc, margin) : model_interval(pairs, z);
  return {auc, variance, interval.low, interval.high};
}

}  // namespace hanbetsu
