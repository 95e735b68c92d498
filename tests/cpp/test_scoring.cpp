// The softmax and the decision rule, on a model whose class scores are simply its features.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "model/scorer.hpp"
#include "support.hpp"

namespace hanbetsu::testing {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

class Echo final : public Scorer {
 public:
  explicit Echo(std::size_t classes, bool has_probabilities = true)
      : shape_{ModelKind::linear_discriminant,
               classes,
               classes,
               classes == 2 ? 1 : classes,
               has_probabilities,
               32,
               1} {}

  [[nodiscard]] const ScorerShape& shape() const override { return shape_; }

  void class_scores(const Table& table, Range rows, double* out, std::size_t stride) const override {
    std::fill_n(out, table.features * stride, not_a_number);  // The padding must not matter.
    for (std::size_t r = rows.begin; r < rows.end; ++r) {
      for (std::size_t k = 0; k < table.features; ++k) out[k * stride + r - rows.begin] = at(table, r, k);
    }
  }

  void decision_values(const Table& table, Range rows, double* out, std::size_t stride) const override {
    if (shape_.n_classes > 2) return class_scores(table, rows, out, stride);
    for (std::size_t r = rows.begin; r < rows.end; ++r)
      out[r - rows.begin] = at(table, r, 1) - at(table, r, 0);
  }

  [[nodiscard]] std::shared_ptr<const Scorer> with_priors(std::span<const double>) const override {
    return std::make_shared<Echo>(*this);
  }

  void write(ArchiveWriter&) const override {}

 private:
  static double at(const Table& table, std::size_t row, std::size_t k) {
    return static_cast<const double*>(table.data)[row * table.features + k];
  }

  ScorerShape shape_;
};

Model echo(std::size_t classes, DecisionRule rule = {}) {
  return {std::make_shared<Echo>(classes), {}, std::move(rule)};
}

// The largest relative error in one row's probabilities and their logarithms.
double softmax_error(std::span<const double> scores, const double* probabilities, const double* logarithms) {
  const auto best = std::ranges::max_element(scores);
  long double others = 0;
  for (const double& score : scores) others += &score == &*best ? 0 : std::exp(0.0L + score - *best);
  long double worst = 0;
  for (std::size_t k = 0; k < scores.size(); ++k) {
    const long double logarithm = 0.0L + scores[k] - *best - std::log1p(others);
    worst = std::max({worst, std::abs(logarithms[k] / logarithm - 1),
                      std::abs(probabilities[k] / std::exp(logarithm) - 1)});
  }
  return static_cast<double>(worst);
}

TEST_CASE("probabilities and labels are right for every shape of block") {
  for (const std::size_t classes : {2, 3, 4, 5, 7, 8, 9, 17}) {
    for (const std::size_t rows : {1, 2, 7, 8, 9, 32, 77}) {
      for (const double spread : {0.01, 1.0, 30.0}) {
        const std::vector<double> scores = normal_values(rows * classes, 1, spread);
        const Answers answers(echo(classes), scores);
        if (classes > 2) CHECK(answers.scores == scores);
        for (std::size_t r = 0; r < rows; ++r) {
          const auto row = std::span(scores).subspan(r * classes, classes);
          REQUIRE(answers.classes[r] == std::ranges::max_element(row) - row.begin());
          REQUIRE(softmax_error(row, &answers.probabilities[r * classes],
                                &answers.log_probabilities[r * classes]) < 1e-15 * (2 + 4 * spread));
        }
      }
    }
  }
}

TEST_CASE("ties go to the first class, and an impossible class gets no probability") {
  const Answers answers(echo(3), {-infinity, 5, 5});
  CHECK(answers.classes == std::vector<std::int32_t>{1});
  CHECK(answers.probabilities == std::vector{0.0, 0.5, 0.5});
  CHECK(answers.log_probabilities[0] == -infinity);
  CHECK(answers.log_probabilities[1] == doctest::Approx(std::log(0.5)).epsilon(1e-15));
}

TEST_CASE("a threshold flags exactly the rows whose published value reaches it") {
  const std::vector<double> rows = normal_values(2 * 40, 2, 3);
  const Answers plain(echo(2), rows);
  for (std::size_t chosen = 0; chosen < 40; ++chosen) {
    const double probability = plain.probabilities[2 * chosen + 1];
    const Answers by_probability(echo(2, {.min_probability = probability}), rows);
    const Answers by_score(echo(2, {.min_score = plain.scores[chosen]}), rows);
    for (std::size_t r = 0; r < 40; ++r) {
      REQUIRE(by_probability.classes[r] == (plain.probabilities[2 * r + 1] >= probability));
      REQUIRE(by_score.classes[r] == (plain.scores[r] >= plain.scores[chosen]));
    }
  }
}

TEST_CASE("costs pick the cheapest class and leave the probabilities alone") {
  const std::vector<double> costs = {0, 1, 4, 9, 0, 1, 2, 7, 0.5};
  const std::vector<double> rows = normal_values(3 * 101, 3);
  const Answers answers(echo(3, {.costs = costs}), rows);
  CHECK(answers.probabilities == Answers(echo(3), rows).probabilities);
  for (std::size_t r = 0; r < 101; ++r) {
    std::vector<double> expected(3);
    for (std::size_t i = 0; i < 9; ++i) expected[i % 3] += answers.probabilities[3 * r + i / 3] * costs[i];
    REQUIRE(answers.classes[r] == std::ranges::min_element(expected) - expected.begin());
  }
}

TEST_CASE("a row whose scores overflow is refused by number") {
  for (const std::size_t classes : {2, 3}) {
    for (const double fault : {infinity, not_a_number, -infinity}) {
      std::vector<double> rows = normal_values(classes * 50, 4);
      std::fill_n(&rows[37 * classes + 1], classes - 1, fault);
      if (classes > 2 && fault < 0) rows[37 * classes] = fault;
      const Table table = Table::row_major(rows.data(), 50, classes);
      const Model model = echo(classes);
      std::vector<std::int32_t> labels(50);
      std::vector<double> out(50 * classes);
      CHECK(refuses("row 37", [&] { model.predict(table, labels); }));
      CHECK(refuses("row 37", [&] { model.predict_proba(table, out); }));
      CHECK(refuses("row 37", [&] { model.decision_function(table, {out.data(), 50 * model.n_scores()}); }));
    }
  }
}

TEST_CASE("a prior of zero may make a score infinite") {
  const Answers answers(echo(2, {.priors = {0, 1}}), {-infinity, 2});
  CHECK(answers.probabilities == std::vector{0.0, 1.0});
  CHECK(answers.scores == std::vector{infinity});
}

TEST_CASE("a rule that cannot be followed is refused") {
  CHECK(refuses("one per class", [] { echo(3, {.priors = {0.5, 0.5}}); }));
  CHECK(refuses("sum to 1", [] { echo(2, {.priors = {0.5, 0.6}}); }));
  CHECK(refuses("non-negative", [] { echo(2, {.priors = {not_a_number, 1}}); }));
  CHECK(refuses("2 x 2", [] { echo(2, {.costs = {0, 1, 1}}); }));
  CHECK(refuses("row 1, column 0", [] { echo(2, {.costs = {0, 1, -1, 0}}); }));
  CHECK(refuses("the same whatever", [] { echo(2, {.costs = {1, 1, 2, 2}}); }));
  CHECK(refuses("from 0 to 1", [] { echo(2, {.min_probability = 1.5}); }));
  CHECK(refuses("two classes", [] { echo(3, {.min_score = 0}); }));
  CHECK(refuses("NaN", [] { echo(2, {.min_score = not_a_number}); }));
  CHECK(refuses("only one", [] { echo(2, {.min_probability = 0.5, .min_score = 0}); }));
  CHECK(refuses("probability=True",
                [] { Model(std::make_shared<Echo>(2, false), {}, {.costs = {0, 1, 1, 0}}); }));
}

TEST_CASE("wrong sizes are refused") {
  const std::vector<double> rows(6);
  std::vector<double> out(6);
  CHECK(
      refuses("X has 2 features", [&] { echo(3).predict_proba(Table::row_major(rows.data(), 3, 2), out); }));
  CHECK(refuses("room for 6", [&] { echo(3).predict_proba(Table::row_major(rows.data(), 1, 3), out); }));
  CHECK(refuses("1 labels", [] { return echo(2).with_schema({.class_labels = {"only"}}); }));
}

}  // namespace
}  // namespace hanbetsu::testing
