// What the native tests share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "hanbetsu/errors.hpp"
#include "hanbetsu/model.hpp"
#include "hanbetsu/runtime.hpp"

namespace hanbetsu::testing {

inline std::vector<double> normal_values(std::size_t count, unsigned seed, double spread = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal(0, spread);
  std::vector<double> values(count);
  for (double& value : values) value = normal(random);
  return values;
}

/// The released model files of every format version, in a fixed order.
inline std::vector<std::filesystem::path> model_files() {
  std::vector<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(MODEL_FILES)) {
    if (entry.path().extension() == ".hbt") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

/// Whether work() throws InvalidInput with `phrase` in its message.
template <class Work>
bool refuses(std::string_view phrase, const Work& work) {
  try {
    work();
  } catch (const InvalidInput& error) {
    return std::string_view(error.what()).find(phrase) != std::string_view::npos;
  }
  return false;
}

class ThreadLimit {
 public:
  explicit ThreadLimit(int count) { set_num_threads(count); }
  ~ThreadLimit() { set_num_threads(before_); }
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;

 private:
  int before_ = get_num_threads();
};

/// Everything that a model says of some rows.
struct Answers {
  std::vector<std::int32_t> classes;
  std::vector<double> scores;
  std::vector<double> probabilities;
  std::vector<double> log_probabilities;

  Answers(const Model& model, const Table& table)
      : classes(table.rows),
        scores(table.rows * model.n_scores()),
        probabilities(model.has_probabilities() ? table.rows * model.n_classes() : 0),
        log_probabilities(probabilities.size()) {
    model.predict(table, classes);
    model.decision_function(table, scores);
    if (!model.has_probabilities()) return;
    model.predict_proba(table, probabilities);
    model.predict_log_proba(table, log_probabilities);
  }

  Answers(const Model& model, const std::vector<double>& rows)
      : Answers(model, Table::row_major(rows.data(), rows.size() / model.n_features(), model.n_features())) {}

  bool operator==(const Answers&) const = default;
};

}  // namespace hanbetsu::testing
