// Far more features than rows: the moments keep the rows, and the scatter is used through residuals.hpp.
#pragma once

#include "discriminant/moments.hpp"

namespace hanbetsu {

ClassMoments accumulate_wide(const Dataset& data, bool per_class);

}  // namespace hanbetsu
