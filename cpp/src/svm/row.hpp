// One row of features, dense or sparse, as every part of the SVM reads it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace hanbetsu::svm {

/// The number of a row, a feature or a variable.
using Index = std::uint32_t;
using Indices = std::span<const Index>;

template <class T>
struct Row {
  const T* values;
  const Index* features;  ///< Ascending; null if the row is dense.
  Index size;
  T square;  ///< The squared length.

  [[nodiscard]] Index feature(std::size_t entry) const {
    return features == nullptr ? static_cast<Index>(entry) : features[entry];
  }
};

}  // namespace hanbetsu::svm
