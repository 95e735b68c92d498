// The metrics against counting by hand, at sizes that take each of their paths.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "hanbetsu/labels.hpp"
#include "hanbetsu/metrics.hpp"
#include "support.hpp"

namespace hanbetsu::testing {
namespace {

template <class T>
struct Sample {
  std::vector<std::uint8_t> labels;
  std::vector<T> scores;

  // One row in `rarity` is positive. Scores are rounded to `levels` steps per standard deviation.
  Sample(std::size_t rows, std::size_t rarity, double levels) {
    for (const double noise : normal_values(rows, 5)) {
      labels.push_back(labels.size() % rarity == 1);
      scores.push_back(static_cast<T>(std::round((noise + labels.back()) * levels)));
    }
  }

  [[nodiscard]] Scored scored() const {
    return {Column::of(labels.data(), labels.size()), Column::of(scores.data(), scores.size())};
  }

  [[nodiscard]] std::uint64_t twice_wins() const {
    std::vector<T> negatives;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      if (labels[i] == 0) negatives.push_back(scores[i]);
    }
    std::ranges::sort(negatives);
    std::uint64_t total = 0;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      if (labels[i] == 0) continue;
      const auto [below, up_to] = std::equal_range(negatives.begin(), negatives.end(), scores[i]);
      total += (below - negatives.begin()) + (up_to - negatives.begin());
    }
    return total;
  }
};

double area_under_curve(const Scored& data) {
  std::vector<double> x(data.scores.size + 1), y(x.size()), thresholds(x.size());
  const std::size_t points = roc_curve(data, {x, y, thresholds});
  double area = 0;
  for (std::size_t i = 1; i < points; ++i) area += (x[i] - x[i - 1]) * (y[i] + y[i - 1]) / 2;
  return area;
}

doctest::Approx near(double value) { return doctest::Approx(value).epsilon(1e-10); }

template <class T>
void check_every_route(const Sample<T>& sample) {
  Scored data = sample.scored();
  const PairCount count = count_pairs(data);
  CHECK(count.twice_wins == sample.twice_wins());
  CHECK(area_under_curve(data) == near(count.auc()));
  CHECK(partial_auc(data, Axis::specificity, {0, 1}).area == near(count.auc()));
  if (count.positives > 1) {
    CHECK(auc_interval(data).auc == near(count.auc()));
    CHECK(compare_auc(data, data.labels).difference == near(count.auc() - 1));
  }
  const double precision = average_precision(data);
  const std::vector<double> weights(sample.scores.size(), 3.0);
  data.weights = weights;
  CHECK(roc_auc(data) == near(count.auc()));
  CHECK(average_precision(data) == near(precision));
}

TEST_CASE("every route to the AUC gives the count of pairs") {
  const ThreadLimit limit(3);
  for (const std::size_t rows : {2, 37, 700, 9001}) {
    for (const std::size_t rarity : {2, 90}) {
      check_every_route(Sample<double>(rows, rarity, 1e9));
      check_every_route(Sample<float>(rows, rarity, 40));
      check_every_route(Sample<std::int64_t>(rows, rarity, 1));
    }
  }
  check_every_route(Sample<double>(300'001, 2, 1e5));
}

TEST_CASE("the bootstrap does not depend on the number of threads") {
  const Sample<double> sample(500, 3, 10);
  const auto low_end = [&](int threads) {
    const ThreadLimit limit(threads);
    return auc_interval(sample.scored(), {.method = IntervalMethod::bootstrap, .n_resamples = 400}).low;
  };
  CHECK(low_end(1) == low_end(4));
}

TEST_CASE("labels are numbered in order and tallied") {
  const ThreadLimit limit(3);
  constexpr std::size_t rows = 210'000;
  std::vector<std::int64_t> labels(rows);
  std::vector<std::int32_t> truth(rows), predicted(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    labels[i] = static_cast<std::int64_t>(i % 3) * 1'000'000'007 - 5;
    predicted[i] = i % 3 == 0 ? 0 : 1;
  }
  CHECK(encode_labels(Column::of(labels.data(), rows), truth).size() == 3);
  CHECK(confusion_matrix(truth, predicted, 3) == std::vector<double>{7e4, 0, 0, 0, 7e4, 0, 0, 7e4, 0});
}

}  // namespace
}  // namespace hanbetsu::testing
