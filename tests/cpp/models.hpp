// Seeded data, and one way to fit each kind of model to it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hanbetsu/discriminant.hpp"
#include "hanbetsu/svm.hpp"
#include "support.hpp"

namespace hanbetsu::testing {

/// Normal classes. Class k's mean is 4 along feature k, if there is one.
struct Blobs {
  std::size_t n_features;
  std::size_t n_classes;
  std::vector<double> values;
  std::vector<std::int32_t> classes;

  Blobs(std::size_t rows, std::size_t features, std::size_t class_count)
      : n_features(features),
        n_classes(class_count),
        values(normal_values(rows * features, 7)),
        classes(rows) {
    for (std::size_t i = 0; i < rows; ++i) {
      const std::size_t k = i % n_classes;
      classes[i] = static_cast<std::int32_t>(k);
      if (k < features) values[i * features + k] += 4;
    }
  }

  [[nodiscard]] Table table() const { return Table::row_major(values.data(), classes.size(), n_features); }
  [[nodiscard]] Dataset dataset() const { return {table(), classes, n_classes}; }
};

struct Recipe {
  std::string name;
  std::function<Model(const Dataset&)> fit;
};

inline std::vector<Recipe> recipes() {
  const auto svm = [](SvmOptions options) {
    return [options](const Dataset& data) -> Model { return fit_svm(data, options); };
  };
  return {{"LDA", [](const Dataset& data) { return fit_discriminant(data); }},
          {"QDA", [](const Dataset& data) { return fit_discriminant(data, {.quadratic = true}); }},
          {"RBF", svm({})},
          {"linear", svm({.kernel = Kernel::linear, .pairwise_scores = true})},
          {"polynomial", svm({.kernel = Kernel::polynomial, .coef0 = 1, .standardize = true})},
          {"calibrated", svm({.probability = true})}};
}

}  // namespace hanbetsu::testing
