// Dense linear algebra on the tiles and the thread pool. Results do not depend on the number of threads.
// Views may have any strides; outputs are fastest with adjacent columns, and must not overlap the inputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/dense_tiles.hpp"
#include "runtime/matrix.hpp"

namespace hanbetsu {

/// With `lower`, only the cells on and below the diagonal are wanted. Those above it may change.
enum class Part : std::uint8_t { whole, lower };

/// c += scale * a * b.
void multiply_add(MatrixView c, double scale, ConstMatrixView a, ConstMatrixView b, Part part = Part::whole);

/// c += z'z on and below the diagonal, for z of `depth` rows packed as in dense_tiles.hpp. The rows of c
/// must have room for `size` columns rounded up to max_lanes<double>.
void add_packed_gram(double* c, std::size_t stride, std::size_t size, const double* panels, std::size_t depth,
                     Lookahead& ahead, ProductForm form = {});

/// About how many products that takes for each row of z.
constexpr std::size_t gram_products(std::size_t size) { return size * (size + 4) / 2; }

/// a * b.
Matrix product(ConstMatrixView a, ConstMatrixView b);

double dot(const double* a, const double* b, std::size_t size);

/// sum += factor * x.
void add_scaled(double factor, const double* x, double* sum, std::size_t size);

/// Replaces a symmetric matrix, given by its lower triangle, with the lower triangular L of a = L L'.
/// A pivot that is not above floors[j] (0 without floors) is skipped: L(j, j) becomes infinite, so that the
/// functions below leave variable j out and give it 0. Returns how many were skipped.
std::size_t cholesky(MatrixView a, std::span<const double> floors = {});

/// b = inverse(L) b, for lower triangular L.
void solve_lower(ConstMatrixView lower, MatrixView b);

/// b = inverse(L') b. After solve_lower, this completes the solution of L L' x = b.
void solve_lower_transposed(ConstMatrixView lower, MatrixView b);

/// L = inverse(L), for L with zeros above the diagonal.
void invert_lower(MatrixView lower);

}  // namespace hanbetsu
