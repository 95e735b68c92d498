// The rates that a confusion matrix gives. Each is a quotient, and 0 / 0 stays NaN.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "hanbetsu/metrics.hpp"
#include "metrics/reading.hpp"
#include "metrics/tails.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

using namespace metrics;

// No count is found as a difference, so small cells survive beside huge ones and empty cells stay 0.
std::vector<Outcomes> outcomes_by_class(std::span<const double> matrix, std::size_t n_classes) {
  std::vector<Outcomes> classes(n_classes);
  std::vector<double> after(n_classes);
  for (std::size_t truth = 0; truth < n_classes; ++truth) {
    const std::span<const double> row = matrix.subspan(truth * n_classes, n_classes);
    std::exclusive_scan(row.rbegin(), row.rend(), after.rbegin(), 0.0);
    double before = 0;
    for (std::size_t k = 0; k < n_classes; ++k) {
      if (!(row[k] >= 0 && std::isfinite(row[k]))) {
        refuse("The confusion matrix holds ", row[k], ". Counts must be finite and not negative.");
      }
      (k == truth ? classes[k].tp : classes[k].fp) += row[k];
      (k == truth ? classes[k].fn : classes[k].tn) += before + after[k];
      before += row[k];
    }
  }
  return classes;
}

// The correlation between the indicator vectors of truth and prediction, which for two classes is Matthews'.
double correlation(const std::vector<Outcomes>& classes, double total) {
  double covariance = 0;
  double true_variance = 0;
  double predicted_variance = 0;
  for (const Outcomes& counts : classes) {
    const auto [tp, fn, fp, tn] =
        Outcomes{counts.tp / total, counts.fn / total, counts.fp / total, counts.tn / total};
    covariance += tp * tn - fp * fn;
    true_variance += (tp + fn) * (fp + tn);
    predicted_variance += (tp + fp) * (fn + tn);
  }
  return std::clamp(covariance / std::sqrt(true_variance * predicted_variance), -1.0, 1.0);
}

}  // namespace

Interval Proportion::wilson_interval(double level) const {
  const double z = critical_value(level);
  const double centre = part + z * z / 2;
  const double margin = z * std::sqrt(value() * (whole - part) + z * z / 4);
  if (std::isnan(margin)) return {undefined, undefined};
  return {part == 0 ? 0 : (centre - margin) / (whole + z * z),
          part == whole ? 1 : (centre + margin) / (whole + z * z)};
}

Outcomes at_prevalence(const Outcomes& outcomes, double prevalence) {
  if (!(prevalence >= 0 && prevalence <= 1))
    refuse("prevalence is ", prevalence, ". Give a share from 0 to 1.");
  const auto [tp, fn, fp, tn] = outcomes;
  if (tp + fn == 0 || fp + tn == 0) {
    refuse(
        "Sensitivity or specificity is undefined, so no other prevalence can be worked out. Include rows of "
        "both classes.");
  }
  return {prevalence * (tp / (tp + fn)), prevalence * (fn / (tp + fn)), (1 - prevalence) * (fp / (fp + tn)),
          (1 - prevalence) * (tn / (fp + tn))};
}

ConfusionRates confusion_rates(std::span<const double> matrix, std::size_t n_classes) {
  check_matrix(matrix.size(), n_classes);
  const std::vector<Outcomes> classes = outcomes_by_class(matrix, n_classes);
  ConfusionRates rates;
  double total = 0;
  Proportion mean_sensitivity;
  for (const Outcomes& counts : classes) {
    const auto [tp, fn, fp, tn] = counts;
    rates.classes.push_back(
        {counts, {tp, tp + fn}, {tn, tn + fp}, {tp, tp + fp}, {tn, tn + fn}, tp / (tp + (fn + fp) / 2)});
    total += tp + fn;
    rates.accuracy.part += tp;
    rates.baseline_accuracy.part = std::max(rates.baseline_accuracy.part, tp + fn);
    if (tp + fn > 0) mean_sensitivity = {mean_sensitivity.part + tp / (tp + fn), mean_sensitivity.whole + 1};
  }
  rates.accuracy.whole = rates.baseline_accuracy.whole = total;
  rates.balanced_accuracy = mean_sensitivity.whole >= 2 ? mean_sensitivity.value() : undefined;
  rates.mcc = correlation(classes, total);
  return rates;
}

}  // namespace hanbetsu
