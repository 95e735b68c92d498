// The training rows in a canonical form: equal rows of a class merged, and ordered by a hash of their values.
//
// A fit then does not depend on the order of the rows, nor on whether a row is repeated or weighted. Merging
// also makes the problem smaller, and the order is as good as random, which sampling and folds rely on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "hanbetsu/data.hpp"
#include "runtime/range.hpp"
#include "svm/row.hpp"

namespace hanbetsu::svm {

/// A "point" is a distinct row of one class. Points are grouped by class.
struct Sample {
  std::vector<std::size_t> class_starts;
  std::vector<double> weights;        ///< Per point: the sum over its rows.
  std::vector<std::uint64_t> hashes;  ///< Per point: equal for equal rows, in any class.
  std::vector<Index> rows;            ///< The rows that have weight, grouped by point.
  std::vector<double> row_weights;    ///< In the same order.
  std::vector<Index> row_starts;      ///< Per point, into `rows`; and one more.

  [[nodiscard]] std::size_t size() const { return weights.size(); }
  [[nodiscard]] std::size_t n_classes() const { return class_starts.size() - 1; }
  [[nodiscard]] Range points_of(std::size_t k) const { return {class_starts[k], class_starts[k + 1]}; }
  [[nodiscard]] std::vector<Index> first_rows() const;
  [[nodiscard]] std::vector<double> class_totals() const;
};

/// `values` holds each row's features; with none, no rows are merged. `weights` has one per row, or none.
Sample make_sample(std::span<const Row<double>> values, std::span<const std::int32_t> classes,
                   std::size_t n_classes, std::span<const double> weights);

}  // namespace hanbetsu::svm
