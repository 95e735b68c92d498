// Mahalanobis distances of a block of rows, laid out as model/scorer.hpp describes.
#pragma once

#include <cstddef>
#include <span>

#include "discriminant/fit.hpp"
#include "model/linear_forms.hpp"

namespace hanbetsu {

/// Each class's mean as its precision projects it. For LDA, one matrix with a column per class.
std::vector<Matrix> projected_means(const DiscriminantFit& fit);

/// Value k is constants[k] + factor * the squared distance to the mean of class k.
void distance_forms(const DiscriminantFit& fit, std::span<const Matrix> projected, const double* constants,
                    double factor, const Table& table, Range rows, ScoreTarget out);

/// How many rows to hand to it at a time.
std::size_t distance_block_rows(const DiscriminantFit& fit);

/// Floating-point operations per row.
double distance_work(const DiscriminantFit& fit);

}  // namespace hanbetsu
