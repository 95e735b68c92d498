// Comparing a block of a kernel matrix with its mirror image.
#pragma once

#include <cstddef>

namespace hanbetsu::svm {

/// Cell (i, j) is upper[i * stride + j], and its mirror image lower[j * stride + i]. Both sides are whole
/// vectors.
struct MirroredBlocks {
  const void* upper;
  const void* lower;
  std::size_t stride;
  std::size_t rows;
  std::size_t columns;
  const double* row_roots;  ///< Of the sizes of the diagonal's cells.
  const double* column_roots;
};

/// A matrix computed in float32 is symmetric to about this share of |k(x, z)| + sqrt(k(x, x) k(z, z)).
inline constexpr double symmetry_allowance = 1e-4;

/// Both return whether all cells are finite and within that allowance. Meanwhile they ask for the next
/// blocks, to the right of the upper one and below the lower one.
struct SymmetryTiles {
  bool (*float64)(const MirroredBlocks&);
  bool (*float32)(const MirroredBlocks&);
};

}  // namespace hanbetsu::svm
