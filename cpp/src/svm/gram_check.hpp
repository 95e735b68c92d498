// What a kernel matrix that the caller supplies must be: square, dense, finite and symmetric.
#pragma once

#include <vector>

#include "hanbetsu/data.hpp"
#include "svm/row.hpp"

namespace hanbetsu::svm {

void check_gram(const Table& gram);

/// The square roots of the sizes of these rows' cells on the diagonal.
std::vector<double> diagonal_roots(const Table& gram, Indices rows);

}  // namespace hanbetsu::svm
