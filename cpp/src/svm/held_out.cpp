#include "svm/held_out.hpp"

#include <cmath>
#include <limits>

#include "hanbetsu/metrics.hpp"
#include "runtime/refuse.hpp"
#include "svm/points.hpp"

namespace hanbetsu::svm {

double mean_of_defined(std::span<const double> values) {
  double sum = 0;
  double count = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    sum += value;
    ++count;
  }
  return count > 0 ? sum / count : std::numeric_limits<double>::quiet_NaN();
}

HeldOut::HeldOut(const Dataset& data, std::span<const std::int64_t> rows) : n_classes_(data.n_classes) {
  std::vector<std::int64_t> counted;
  for (const std::int64_t row : rows) {
    const auto at = static_cast<std::size_t>(row);
    if (at >= data.table.rows)
      refuse("A fold changed during the call. Keep other threads from writing to it.");
    if (data.weight(at) == 0) continue;
    counted.push_back(row);
    classes_.push_back(data.classes[at]);
    if (!data.weights.empty()) weights_.push_back(data.weights[at]);
  }
  table_ = copy_rows(data.table, counted);
}

std::vector<double> HeldOut::class_aucs(const Model& model) const {
  const std::size_t width = model.n_scores();
  std::vector<double> scores(table_.rows * width);
  model.decision_function(table_.view(), scores);
  std::vector<double> aucs;
  for (std::size_t k = 0; k < width; ++k) {
    const Column column{scores.data() + k, Element::float64, table_.rows, static_cast<std::ptrdiff_t>(width)};
    aucs.push_back(
        roc_auc({Column::of(classes_.data(), classes_.size()), column, weights_, width == 1 ? 1 : k}));
  }
  return aucs;
}

double HeldOut::score(const Model& model, SvmScoring scoring) const {
  if (classes_.empty()) return mean_of_defined({});
  if (scoring == SvmScoring::roc_auc) return mean_of_defined(class_aucs(model));
  std::vector<std::int32_t> predicted(table_.rows);
  model.predict(table_.view(), predicted);
  const ConfusionRates rates =
      confusion_rates(confusion_matrix(classes_, predicted, n_classes_, weights_), n_classes_);
  if (scoring == SvmScoring::accuracy) return rates.accuracy.value();
  if (scoring == SvmScoring::balanced_accuracy) return rates.balanced_accuracy;
  std::vector<double> f1s;
  for (std::size_t k = n_classes_ == 2 ? 1 : 0; k < n_classes_; ++k) f1s.push_back(rates.classes[k].f1);
  return mean_of_defined(f1s);
}

}  // namespace hanbetsu::svm
