#include <doctest/doctest.h>

#include <cmath>
#include <memory>
#include <string_view>
#include <thread>

#include "hanbetsu/hanbetsu.h"
#include "models.hpp"

namespace hanbetsu::testing {
namespace {

using namespace std::string_view_literals;
using Handle = std::unique_ptr<hanbetsu_model, decltype(&hanbetsu_free)>;

Handle open_file(const char* path) {
  hanbetsu_model* model = nullptr;
  REQUIRE(hanbetsu_load(path, &model) == HANBETSU_OK);
  return {model, hanbetsu_free};
}

bool failed(int status, std::string_view phrase) {
  return status == HANBETSU_INVALID_INPUT &&
         std::string_view(hanbetsu_last_error()).find(phrase) != std::string_view::npos;
}

TEST_CASE("C gives what C++ gives") {
  const Blobs blobs(40, 4, 3);
  const Model model = fit_discriminant(blobs.dataset());
  const std::vector<std::byte> bytes = model.to_bytes();
  hanbetsu_model* loaded = nullptr;
  REQUIRE(hanbetsu_load_bytes(bytes.data(), bytes.size(), &loaded) == HANBETSU_OK);
  const Handle owner(loaded, hanbetsu_free);

  Answers answers(model, std::vector<double>(blobs.values.size()));
  const double* rows = blobs.values.data();
  CHECK(hanbetsu_predict(loaded, rows, 40, 4, answers.classes.data()) == HANBETSU_OK);
  CHECK(hanbetsu_decision_function(loaded, rows, 40, 4, answers.scores.data()) == HANBETSU_OK);
  CHECK(hanbetsu_predict_proba(loaded, rows, 40, 4, answers.probabilities.data()) == HANBETSU_OK);
  CHECK(hanbetsu_predict_log_proba(loaded, rows, 40, 4, answers.log_probabilities.data()) == HANBETSU_OK);
  CHECK(answers == Answers(model, blobs.values));
  CHECK(hanbetsu_predict(loaded, nullptr, 0, 4, nullptr) == HANBETSU_OK);
  CHECK(hanbetsu_class_label(loaded, 2) == "2"sv);
  CHECK(hanbetsu_feature_name(loaded, 0) == nullptr);
}

TEST_CASE("C sees the sizes and names that Python saved") {
  const Handle model = open_file(MODEL_FILES "/v1/lda_named.hbt");
  CHECK(hanbetsu_n_features(model.get()) == 3);
  CHECK(hanbetsu_n_classes(model.get()) == 2);
  CHECK(hanbetsu_n_scores(model.get()) == 1);
  CHECK(hanbetsu_has_probabilities(model.get()) == 1);
  CHECK(hanbetsu_class_label(model.get(), 1) == "良品"sv);
  CHECK(hanbetsu_feature_name(model.get(), 0) == "時刻"sv);
  CHECK(hanbetsu_class_label(model.get(), 2) == nullptr);
}

TEST_CASE("every failure is a status and a message") {
  const Handle model = open_file(MODEL_FILES "/v1/svm_linear.hbt");
  const double row[] = {1, 2, NAN};
  double out[2];
  CHECK(failed(hanbetsu_decision_function(model.get(), row, 1, 3, out), "NaN at row 0, column 2"));
  CHECK(failed(hanbetsu_decision_function(model.get(), row, 1, 2, out), "expecting 3 features"));
  CHECK(failed(hanbetsu_predict_proba(model.get(), row, 1, 3, out), "no probabilities"));
  CHECK(failed(hanbetsu_decision_function(nullptr, row, 1, 3, out), "null"));
  CHECK(failed(hanbetsu_decision_function(model.get(), nullptr, 1, 3, out), "null"));
  CHECK(failed(hanbetsu_decision_function(model.get(), row, 1, 3, nullptr), "null"));
  CHECK(failed(hanbetsu_set_num_threads(0), "threads"));
  CHECK(failed(hanbetsu_load("any", nullptr), "null"));

  hanbetsu_model* other = model.get();
  CHECK(failed(hanbetsu_load_bytes(row, sizeof row, &other), "not a hanbetsu model"));
  CHECK(other == nullptr);
  CHECK(hanbetsu_load(MODEL_FILES "/absent", &other) == HANBETSU_FILE_ERROR);
  CHECK(hanbetsu_n_classes(other) == 0);

  std::string elsewhere = "unset";
  std::thread([&] { elsewhere = hanbetsu_last_error(); }).join();
  CHECK(elsewhere.empty());
}

}  // namespace
}  // namespace hanbetsu::testing
