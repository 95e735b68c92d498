// Far more features than rows: the scatter is kept as the centred rows Z, and used through Z Z'.
#pragma once

#include <span>

#include "discriminant/moments.hpp"

namespace hanbetsu {

ClassMoments accumulate_wide(const Dataset& data, bool per_class);

/// The lower triangle of Z diag(weights) Z'. The weights must not be negative.
Matrix weighted_gram(ConstMatrixView z, std::span<const double> weights);

}  // namespace hanbetsu
