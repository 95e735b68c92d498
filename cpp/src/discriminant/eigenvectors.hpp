// The symmetric eigenproblem.
#pragma once

#include <cstddef>

#include "runtime/matrix.hpp"

namespace hanbetsu {

/// The leading eigenvectors as rows, at most `count`, without those whose eigenvalue is 0 to rounding.
Matrix leading_eigenvectors(Matrix symmetric, std::size_t count);

}  // namespace hanbetsu
