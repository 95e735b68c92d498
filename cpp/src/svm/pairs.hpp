// The pairs of classes, and which of the two a positive decision value favours.
#pragma once

#include <cstddef>
#include <vector>

namespace hanbetsu::svm {

struct ClassPair {
  std::size_t positive;
  std::size_t negative;
};

constexpr std::size_t count_of_pairs(std::size_t n_classes) { return n_classes * (n_classes - 1) / 2; }

/// In the order, and with the signs, that SvmSolution describes.
inline std::vector<ClassPair> class_pairs(std::size_t n_classes) {
  if (n_classes == 2) return {{1, 0}};
  std::vector<ClassPair> pairs;
  for (std::size_t first = 0; first < n_classes; ++first) {
    for (std::size_t second = first + 1; second < n_classes; ++second) pairs.push_back({first, second});
  }
  return pairs;
}

constexpr std::size_t pair_number(std::size_t one, std::size_t other, std::size_t n_classes) {
  const std::size_t first = one < other ? one : other;
  return count_of_pairs(n_classes) - count_of_pairs(n_classes - first) + (one + other - 2 * first - 1);
}

/// The row of SvmSolution::coefficients that vectors of class `own` use against class `other`.
constexpr std::size_t coefficient_row(std::size_t own, std::size_t other) {
  return other < own ? other : other - 1;
}

}  // namespace hanbetsu::svm
