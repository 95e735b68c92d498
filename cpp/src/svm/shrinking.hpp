// Setting aside variables that have settled on a bound, and bringing their residuals up to date later.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "svm/dual.hpp"

namespace hanbetsu::svm {

class Shrinking {
 public:
  explicit Shrinking(std::size_t size) : active_(all_indices(size)), moved_(size) {}

  /// Ascending.
  [[nodiscard]] Indices active() const { return active_; }

  void record(const Terms& changes);

  /// Sets the settled variables aside if they are a quarter of the active ones, and says whether it did.
  bool shrink(const Dual& dual, const Extremes& extremes);

  /// Calls catch_up(variables, the changes that they missed) for each group set aside, and activates them
  /// all.
  void restore(const std::function<void(Indices, const Terms&)>& catch_up);

 private:
  struct Group {
    std::vector<Index> variables;
    Terms earlier_changes;  // Made since the group before was set aside.
  };

  std::vector<Index> active_;
  std::vector<double> moved_;  // Since the last group was set aside.
  std::vector<Group> groups_;
};

}  // namespace hanbetsu::svm
