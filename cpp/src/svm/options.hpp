// Checking the options and the size of a fit before it starts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "hanbetsu/svm.hpp"

namespace hanbetsu::svm {

inline constexpr std::size_t most_classes = 1000;
inline constexpr std::size_t most_rows = std::size_t{1} << 30;
inline constexpr std::size_t most_features = std::size_t{1} << 26;
inline constexpr int highest_degree = 100;

void check_penalty(double c);
void check_gamma(double gamma);

/// A data set that suits the options. Its labels and weights are copies, so that no other thread can change
/// them once they have been checked.
class CheckedDataset {
 public:
  CheckedDataset(const Dataset& given, const SvmOptions& options);
  CheckedDataset(const CheckedDataset&) = delete;
  CheckedDataset& operator=(const CheckedDataset&) = delete;

  [[nodiscard]] const Dataset& data() const { return data_; }

 private:
  std::vector<std::int32_t> classes_;
  std::vector<double> weights_;
  Dataset data_;
};

}  // namespace hanbetsu::svm
