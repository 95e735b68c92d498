// The policy for singular data: drop what carries nothing, then shrink whatever is still singular.
#pragma once

#include "discriminant/fit.hpp"

namespace hanbetsu {

/// Sets the fit's precisions and regularisation from its options, moments and deviations.
void estimate_precisions(DiscriminantFit& fit);

}  // namespace hanbetsu
