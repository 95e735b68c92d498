// The policy for singular data: drop what carries nothing, then shrink whatever is still singular.
#pragma once

#include "discriminant/fit.hpp"

namespace hanbetsu {

/// Wide rows can stand for tall data: most columns may be constant, or the weights may add up to more than
/// the features. They are fitted as such while square matrices are affordable.
inline constexpr std::size_t affordable_features = 2048;

/// Sets the fit's precisions and regularisation from its options, moments and deviations.
/// Returns inverse * x for each row x of `targets`, which only LDA may have.
Matrix estimate_precisions(DiscriminantFit& fit, ConstMatrixView targets);

}  // namespace hanbetsu
