// Kernel values between rows and a panel, in two passes over a tile that stays in L1: dot products, then the
// kernel function.
//
// A panel holds its points as columns, in strips one cache line wide: strips[(s * features + f) * width + c]
// is feature f of point s * width + c, where width is max_lanes<T>.
#pragma once

#include <cstddef>

#include "hanbetsu/svm.hpp"
#include "svm/row.hpp"

namespace hanbetsu::svm {

template <class T>
struct KernelShape {
  Kernel kind;
  T gamma;
  T coef0;
  int degree;
};

template <class T>
struct Strips {
  const T* data;
  std::size_t count;
  std::size_t stride;  ///< Values from one strip to the next.
};

/// Rows of values, `stride` apart, each padded to whole strips.
template <class T>
struct Tile {
  T* values;
  std::size_t rows;
  std::size_t columns;
  std::size_t stride;
};

template <class T>
struct KernelTiles {
  /// Packs dense rows into strips, padding the last with zeros.
  void (*pack)(const Row<T>* rows, std::size_t count, std::size_t n_features, T* strips);

  /// Sets the tile to the dot products of `rows` with the strips' columns, or adds them to it.
  void (*dots)(const Row<T>* rows, Strips<T> strips, Tile<T> tile, bool add);

  /// Turns dot products into kernel values. A negative row square says that the row already holds
  /// -distance^2 / 2. With `weights`, it leaves the tile alone and adds each row's weighted sum to `sums`.
  void (*apply)(KernelShape<T> shape, Tile<T> tile, const T* row_squares, const T* column_squares,
                const T* weights, double* sums);

  /// sums[c] = sum over r of weights[r] * rows[r][first + c], for `columns` padded to whole strips.
  void (*combine)(const T* const* rows, const T* weights, std::size_t count, std::size_t first,
                  std::size_t columns, double* sums);
};

/// The most float32 terms that a tile adds up before it moves the sum to float64.
inline constexpr std::size_t most_narrow_terms = 32;

}  // namespace hanbetsu::svm
