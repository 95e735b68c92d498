// What every fitted model promises, whatever its kind.
#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <thread>

#include "models.hpp"

namespace hanbetsu::testing {
namespace {

double accuracy(std::span<const std::int32_t> predicted, const Blobs& blobs) {
  const double right = std::inner_product(predicted.begin(), predicted.end(), blobs.classes.begin(), 0.0,
                                          std::plus(), std::equal_to());
  return right / static_cast<double>(predicted.size());
}

// One feature would be lost among so many, so every fourth tells the classes apart.
Blobs long_rows() {
  Blobs blobs(21, 4101, 2);
  for (std::size_t n = 0; n < blobs.values.size(); ++n) {
    if (n % blobs.n_features % 4 == 0) blobs.values[n] += blobs.classes[n / blobs.n_features] - 0.5;
  }
  return blobs;
}

bool rows_alone_match(const Model& model, const Blobs& blobs, const Answers& batch) {
  const auto holds = [](const auto& all, std::size_t row, const auto& one) {
    return std::equal(one.begin(), one.end(), all.begin() + static_cast<std::ptrdiff_t>(row * one.size()));
  };
  for (std::size_t i = 0; i < blobs.classes.size(); i += 5) {
    const Answers alone(model, Table::row_major(&blobs.values[i * blobs.n_features], 1, blobs.n_features));
    if (!holds(batch.classes, i, alone.classes) || !holds(batch.scores, i, alone.scores) ||
        !holds(batch.probabilities, i, alone.probabilities)) {
      return false;
    }
  }
  return true;
}

TEST_CASE("a model learns, and scores the same bits row by row and after loading") {
  for (const Blobs& blobs : {Blobs(61, 1, 2), Blobs(203, 13, 5), Blobs(18, 70, 3), long_rows()}) {
    for (const Recipe& recipe : recipes()) {
      INFO(recipe.name, " on ", blobs.n_features, " features");
      const Model model = recipe.fit(blobs.dataset());
      const Answers answers(model, blobs.table());
      CHECK(accuracy(answers.classes, blobs) > 0.9);
      CHECK(rows_alone_match(model, blobs, answers));
      const Model loaded = Model::from_bytes(model.to_bytes());
      CHECK(Answers(loaded, blobs.table()) == answers);
      CHECK(loaded.to_bytes() == model.to_bytes());
    }
  }
}

TEST_CASE("wide float32 rows give the discriminant of their float64 copy") {
  for (const std::size_t features : {129, 2177}) {
    Blobs blobs(26, features, 3);
    const std::vector<float> singles(blobs.values.begin(), blobs.values.end());
    std::ranges::copy(singles, blobs.values.begin());
    Dataset data = blobs.dataset();
    data.table = Table::row_major(singles.data(), 26, features);
    for (const bool quadratic : {false, true}) {
      const Model model = fit_discriminant(data, {.quadratic = quadratic});
      const Model expected = fit_discriminant(blobs.dataset(), {.quadratic = quadratic});
      CHECK(model.to_bytes() == expected.to_bytes());
      CHECK(Answers(model, data.table) == Answers(expected, blobs.table()));
    }
  }
}

TEST_CASE("fits and scores do not depend on the number of threads") {
  const Blobs blobs(2501, 24, 3);
  for (const Recipe& recipe : recipes()) {
    INFO(recipe.name);
    const auto outcome = [&](int threads) {
      const ThreadLimit limit(threads);
      const Model model = recipe.fit(blobs.dataset());
      return std::pair(model.to_bytes(), Answers(model, blobs.table()));
    };
    CHECK(outcome(1) == outcome(4));
  }
}

TEST_CASE("threads may share a model from its first call on") {
  const Blobs blobs(90, 6, 3);
  for (const Recipe& recipe : recipes()) {
    const Model fitted = recipe.fit(blobs.dataset());
    const Answers expected(fitted, blobs.table());
    for (const Model& fresh : {recipe.fit(blobs.dataset()), Model::from_bytes(fitted.to_bytes())}) {
      std::atomic<int> right = 0;
      std::vector<std::thread> threads(4);
      for (std::thread& thread : threads)
        thread = std::thread([&] { right += Answers(fresh, blobs.table()) == expected; });
      for (std::thread& thread : threads) thread.join();
      CHECK(right == 4);
    }
  }
}

TEST_CASE("priors can be set and taken off again") {
  const Blobs blobs(90, 2, 2);
  for (const Recipe& recipe : recipes()) {
    const Model model = recipe.fit(blobs.dataset());
    if (!model.has_probabilities()) continue;
    const Model shifted = model.with_rule({.priors = {0.2, 0.8}});
    const Answers before(model, blobs.table());
    const Answers after(shifted, blobs.table());
    const auto log_odds = [](const Answers& answers) {
      return answers.log_probabilities[1] - answers.log_probabilities[0];
    };
    CHECK(log_odds(after) - log_odds(before) == doctest::Approx(std::log(4.0)));
    CHECK(Answers(shifted.with_rule({}), blobs.table()) == before);
  }
}

TEST_CASE("leave-one-out and folds agree with the data") {
  const ThreadLimit limit(3);
  const Blobs blobs(300, 9, 2);
  std::vector<std::int64_t> folds(300);
  for (std::size_t i = 0; i < folds.size(); ++i) folds[i] = static_cast<std::int64_t>(i / 60);
  for (const bool quadratic : {false, true}) {
    const DiscriminantOptions options{.quadratic = quadratic};
    CHECK(accuracy(discriminant_out_of_fold(blobs.dataset(), {}, options).classes, blobs) > 0.95);
    CHECK(accuracy(discriminant_out_of_fold(blobs.dataset(), folds, options).classes, blobs) > 0.95);
    CHECK(discriminant_leave_pair_out_auc(blobs.dataset(), options) > 0.99);
  }
}

TEST_CASE("a search does not depend on the number of threads") {
  const Blobs blobs(400, 5, 3);
  std::vector<std::int64_t> rows(400);
  std::iota(rows.begin(), rows.end(), 0);
  const auto front = std::span(rows).first(200);
  const auto back = std::span(rows).last(200);
  const auto search = [&](int threads) {
    const ThreadLimit limit(threads);
    return search_svm(blobs.dataset(),
                      {.folds = {{front, back}, {back, front}}, .cs = {0.1, 1000}, .gammas = {0.01, 1}});
  };
  const SvmModel model = search(4);
  CHECK(std::ranges::max(model.solution().grid.scores) > 0.95);
  CHECK(model.to_bytes() == search(1).to_bytes());
}

}  // namespace
}  // namespace hanbetsu::testing
