// Choosing the variables of the next block.
#pragma once

#include <cstddef>
#include <vector>

#include "svm/dual.hpp"

namespace hanbetsu::svm {

/// At most `size` of the active variables: those of `kept`, then the worst violators from both ends.
std::vector<Index> choose_block(const Dual& dual, Indices active, const Extremes& extremes,
                                std::vector<Index> kept, std::size_t size);

/// The last `most` free variables among `variables`.
std::vector<Index> free_among(const Dual& dual, Indices variables, std::size_t most);

}  // namespace hanbetsu::svm
