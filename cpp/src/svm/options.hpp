// Checking the options and the size of a fit before it starts.
#pragma once

#include <cstddef>

#include "hanbetsu/svm.hpp"

namespace hanbetsu::svm {

inline constexpr std::size_t most_classes = 1000;
inline constexpr std::size_t most_rows = std::size_t{1} << 30;
inline constexpr std::size_t most_features = std::size_t{1} << 26;
inline constexpr int highest_degree = 100;

void check_penalty(double c);
void check_gamma(double gamma);
void check_fit(const Dataset& data, const SvmOptions& options);

}  // namespace hanbetsu::svm
