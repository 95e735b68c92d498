// Where the training points are centred.
//
// On the median, which keeps large offsets out of every product and leaves a feature that is mostly one value
// sparse. Long rows that lie around 0 already stay as they are, as do sparse data's columns that are often 0.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "svm/row.hpp"

namespace hanbetsu::svm {

/// Rows of this length are read as fast where they lie as from a copy in the solver's order.
inline constexpr std::size_t long_row_features = 512;

/// Up to `count` rows, evenly spaced.
std::vector<Row<double>> some_of(std::span<const Row<double>> rows, std::size_t count);

/// With `by_column`, every column must keep its own digits, and not only whole rows.
std::vector<double> choose_centre(std::span<const Row<double>> rows, std::size_t n_features, bool by_column);

}  // namespace hanbetsu::svm
