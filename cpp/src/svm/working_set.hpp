// Choosing the variables of the next block.
#pragma once

#include <cstddef>
#include <vector>

#include "svm/dual.hpp"

namespace hanbetsu::svm {

/// The blocks for SMO. Each keeps the free variables of the last, and adds violators from both ends.
class WorkingSet {
 public:
  /// The size of a block when little is known about the problem.
  static std::size_t usual_size(std::size_t active);

  /// `most` caps the size. With `coupled`, the block grows to hold all the free variables, if it can.
  Indices next(const Dual& dual, Indices active, const Extremes& extremes, std::size_t most, bool coupled);

  /// Says how many of the block's variables moved.
  void record(std::size_t moved, std::size_t active);

 private:
  std::vector<Index> block_;
  std::size_t rounds_ = 0;
  // The very worst violators tend to be neighbours, so that moving a few of them settles the rest and the
  // round is mostly overhead. Violators are then drawn from only one in this many variables, in turn.
  std::size_t spacing_ = 1;
};

/// A block for a Newton round: the free variables, as far as they fit, and the worst violators.
std::vector<Index> free_and_worst(const Dual& dual, Indices active, const Extremes& extremes,
                                  std::size_t size);

}  // namespace hanbetsu::svm
