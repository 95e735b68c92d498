// The checks that every fit and metric makes of its input. Feature values are checked as they are read.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hanbetsu/data.hpp"

namespace hanbetsu {

bool all_finite(std::span<const double> values);

/// Refuses a table whose parts do not fit its shape.
void check_table(const Table& table);

/// Refuses weights that are negative, not finite, or not one per row. No weights at all is fine.
void check_weights(std::span<const double> weights, std::size_t rows);

/// Refuses an empty or inconsistent data set, and returns each class's total weight, which may be 0.
std::vector<double> check_dataset(const Dataset& data);

/// Refuses totals that a classifier cannot be fitted to: fewer than two classes, or one with no weight.
void check_class_totals(std::span<const double> totals, const Schema& schema);

}  // namespace hanbetsu
