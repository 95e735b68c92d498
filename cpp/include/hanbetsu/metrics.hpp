// Grading scores and predictions: AUC, curves, their inference, thresholds and confusion rates.
//
// One rule holds throughout. Input that cannot be used (a NaN score, a negative weight) throws InvalidInput.
// A rate that valid input leaves undefined (an AUC with no positives) is NaN.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "hanbetsu/data.hpp"
#include "hanbetsu/errors.hpp"

namespace hanbetsu {

/// Rows with a true class and a score. A higher score favours the positive class. Only the order of the
/// scores matters, and it is exact for every element type.
struct Scored {
  Column labels;
  Column scores;
  std::span<const double> weights = {};  ///< One per row, or none. Weight k equals k copies of the row.
  /// The label of the positive class; all others are negative. Without it the labels must be 0 and 1, or
  /// -1 and 1.
  std::optional<std::int64_t> positive = {};
};

/// Scored::positive is needed and not set.
class UnknownPositiveClass : public InvalidInput {
 public:
  UnknownPositiveClass()
      : InvalidInput("The labels are neither 0 and 1 nor -1 and 1. Name the positive class.") {}
};

/// The most classes of a K x K result, which then takes 5 GB.
inline constexpr std::size_t most_tabled_classes = 25'000;

struct Interval {
  double low = 0;
  double high = 0;
};

// Areas

struct PairCount {
  std::uint64_t twice_wins = 0;  ///< Over all (positive, negative) pairs: 2 for a win and 1 for a tie.
  std::uint64_t positives = 0;
  std::uint64_t negatives = 0;

  [[nodiscard]] double auc() const;
};

/// Exact. Takes no weights.
PairCount count_pairs(const Scored& data);

/// The chance that a positive outscores a negative, with ties counting one half.
double roc_auc(const Scored& data);

/// The mean, over the positives, of the precision at their score.
double average_precision(const Scored& data);

enum class Axis : std::uint8_t { false_positive_rate, specificity, sensitivity };

struct PartialAuc {
  double area = 0;
  double standardized = 0;  ///< McClish's scale: 0.5 on the diagonal and 1 for a perfect score.
};

/// The area under the ROC curve where `axis` lies within `range`.
PartialAuc partial_auc(const Scored& data, Axis axis, Interval range);

/// Row-major K x K. Entry (a, b) is the AUC of scores[a] for class a against class b; the diagonal is NaN.
std::vector<double> pairwise_auc(std::span<const std::int32_t> classes, std::span<const Column> scores);

// Curves

/// Where a curve goes. Each buffer needs room for one value per row, and one more.
struct CurveBuffers {
  std::span<double> x;
  std::span<double> y;
  std::span<double> thresholds;
  /// Optional, for 64-bit integer scores that a double would round: each threshold's own bits.
  std::span<std::uint64_t> integer_thresholds = {};
};

// Both return the number of points, and write them by falling threshold: `score >= threshold` gives the
// point. The first flags no row; its threshold is infinity, or NaN if a score is infinity.

/// x is the false positive rate and y the true positive rate. `drop_intermediate` leaves out points that lie
/// midway between their neighbours.
std::size_t roc_curve(const Scored& data, const CurveBuffers& out, bool drop_intermediate = true);

/// x is recall and y precision, which starts at 1. `drop_intermediate` leaves out points with the recall of
/// both neighbours.
std::size_t precision_recall_curve(const Scored& data, const CurveBuffers& out,
                                   bool drop_intermediate = false);

/// At most one may be set. With none, the threshold maximises sensitivity + specificity (Youden).
struct ThresholdGoal {
  std::optional<double> miss_cost = {};        ///< Least total cost, with a false alarm costing 1.
  std::optional<double> min_sensitivity = {};  ///< The best specificity at this sensitivity or more.
  std::optional<double> min_specificity = {};  ///< The best sensitivity at this specificity or more.
};

struct Threshold {
  double threshold = 0;  ///< An observed score, or a value above them all if it is best to flag no row.
  double sensitivity = 0;
  double specificity = 0;
  std::optional<std::uint64_t> integer_threshold = {};  ///< The bits of an observed integer score.
};

Threshold best_threshold(const Scored& data, const ThresholdGoal& goal = {});

// Inference. None of it takes weights.

enum class IntervalMethod : std::uint8_t { logit, wald, bootstrap };

struct IntervalOptions {
  double level = 0.95;
  IntervalMethod method = IntervalMethod::logit;
  std::size_t n_resamples = 2000;  ///< For the bootstrap, as is the seed.
  std::uint64_t seed = 0;
};

struct AucInterval {
  double auc = 0;
  double variance = 0;  ///< DeLong's, or that of the resamples.
  double low = 0;
  double high = 0;
};

AucInterval auc_interval(const Scored& data, const IntervalOptions& options = {});

struct AucComparison {
  double auc_a = 0;
  double auc_b = 0;
  double difference = 0;
  double variance = 0;
  double z = 0;
  double p_value = 0;  ///< Two-sided.
  double low = 0;
  double high = 0;
};

/// DeLong's paired test of the AUC of `data` minus that of `other_scores` on the same rows.
AucComparison compare_auc(const Scored& data, const Column& other_scores, double level = 0.95);

/// The same for two separate samples. As in pROC, z is then read against Student's distribution.
AucComparison compare_independent_auc(const Scored& a, const Scored& b, double level = 0.95);

// Confusion

/// Row-major K x K: the weight of the rows with each true class (row) and predicted class (column).
std::vector<double> confusion_matrix(std::span<const std::int32_t> truth,
                                     std::span<const std::int32_t> predicted, std::size_t n_classes,
                                     std::span<const double> weights = {});

/// The same without weights, added to a matrix of the caller's. Only the cells that occur are touched.
void add_confusion_counts(std::span<const std::int32_t> truth, std::span<const std::int32_t> predicted,
                          std::size_t n_classes, std::span<std::int64_t> matrix);

/// One class against the rest.
struct Outcomes {
  double tp = 0;
  double fn = 0;
  double fp = 0;
  double tn = 0;
};

/// Counts labels of 0 and 1 in one pass. Gives nothing if there is any other label.
std::optional<Outcomes> count_outcomes(const Column& truth, const Column& predicted);

/// The outcomes to expect per row if a share `prevalence` of the rows were positive.
Outcomes at_prevalence(const Outcomes& outcomes, double prevalence);

struct Proportion {
  double part = 0;
  double whole = 0;

  [[nodiscard]] double value() const { return part / whole; }
  [[nodiscard]] Interval wilson_interval(double level = 0.95) const;
};

struct ClassRates {
  Outcomes outcomes;
  Proportion sensitivity;
  Proportion specificity;
  Proportion precision;
  Proportion npv;
  double f1 = 0;
};

struct ConfusionRates {
  std::vector<ClassRates> classes;
  Proportion accuracy;
  Proportion baseline_accuracy;  ///< Of always guessing the largest class.
  double balanced_accuracy = 0;  ///< The mean sensitivity of the classes that occur, if two or more do.
  double mcc = 0;
};

/// `matrix` is row-major, with a row per true class.
ConfusionRates confusion_rates(std::span<const double> matrix, std::size_t n_classes);

}  // namespace hanbetsu
