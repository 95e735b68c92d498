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

template <class T>
std::size_t total_size(std::span<const Row<T>> rows) {
  std::size_t total = 0;
  for (const Row<T>& row : rows) total += row.size;
  return total;
}

/// Stored values per row, at least 1.
template <class T>
double mean_size(std::span<const Row<T>> rows) {
  const std::size_t total = total_size(rows);
  return total > rows.size() ? static_cast<double>(total) / static_cast<double>(rows.size()) : 1;
}

}  // namespace hanbetsu::svm
