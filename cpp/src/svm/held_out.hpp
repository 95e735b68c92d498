// The test rows of one fold, and a model's score on them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "hanbetsu/svm.hpp"

namespace hanbetsu::svm {

/// The mean of the values that are not NaN; NaN if there is none.
double mean_of_defined(std::span<const double> values);

class HeldOut {
 public:
  HeldOut(const Dataset& data, std::span<const std::int64_t> rows);

  /// With more than two classes, F1 and AUC are means over the classes that define them. NaN if none does.
  [[nodiscard]] double score(const Model& model, SvmScoring scoring) const;

 private:
  [[nodiscard]] std::vector<double> class_aucs(const Model& model) const;

  OwnedTable table_;
  std::size_t n_classes_;
  std::vector<std::int32_t> classes_;
  std::vector<double> weights_;
};

}  // namespace hanbetsu::svm
