// True refits without some rows.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "discriminant/scorer.hpp"

namespace hanbetsu {

/// Fold f is rows[starts[f]] to rows[starts[f + 1] - 1]. Any rows after the last fold are in every fit.
struct Folds {
  std::vector<std::size_t> rows;
  std::vector<std::size_t> starts;

  /// Each of `singles`, which rise, as a fold. All other rows below `count` but `absent` are in every fit.
  static Folds of_single_rows(std::span<const std::size_t> singles, std::size_t count, std::size_t absent);
};

/// Is given a fold's number, its rows, and the fit without them. Threads may call it at once.
using FoldVisitor = std::function<void(std::size_t, const Table&, const DiscriminantScorer&)>;

void for_each_refit(const Dataset& data, const Folds& folds, const DiscriminantOptions& options,
                    std::span<const double> priors, const FoldVisitor& visit);

}  // namespace hanbetsu
