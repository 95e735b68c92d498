// Kernel values between rows and a panel, in two passes over a tile that stays in L1: dot products, then the
// kernel function.
//
// A panel holds its points as columns, in strips one cache line wide: strips[(s * features + f) * width + c]
// is feature f of point s * width + c, where width is max_lanes<T>.
#pragma once

#include <cstddef>

#include "hanbetsu/svm.hpp"
#include "runtime/range.hpp"
#include "svm/row.hpp"

namespace hanbetsu::svm {

template <class T>
struct KernelShape {
  Kernel kind;
  T gamma;
  T coef0;
  int degree;
};

/// The same kernel in float32, for points that were multiplied by `factor`.
[[gnu::always_inline]] constexpr KernelShape<float> narrow_shape(KernelShape<double> shape, double factor) {
  return {shape.kind, static_cast<float>(shape.gamma / factor / factor), static_cast<float>(shape.coef0),
          shape.degree};
}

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

/// Where a tile's kernel values k(r, c) go: to rows[r][column + c], or with weights, into sums[c] +=
/// weights[r] k(r, c).
template <class T>
struct Outlet {
  T* const* rows = nullptr;
  std::size_t column = 0;
  const double* weights = nullptr;
  double* sums = nullptr;

  /// For the part of a tile from this row and column on.
  [[nodiscard]] Outlet from(std::size_t r, std::size_t c) const {
    if (rows != nullptr) return {.rows = rows + r, .column = column + c};
    return {.weights = weights + r, .sums = sums + c};
  }
};

template <class T>
struct KernelTiles {
  /// Packs dense rows into strips, padding the last with zeros.
  void (*pack)(const Row<T>* rows, std::size_t count, std::size_t n_features, T* strips);

  /// Sets the tile to the dot products of `rows` with the strips' columns, or adds them to it.
  void (*dots)(const Row<T>* rows, Strips<T> strips, Tile<T> tile, bool add);

  /// Turns dot products into kernel values. The tile has at most most_narrow_terms rows.
  void (*apply)(KernelShape<T> shape, Tile<T> tile, const T* row_squares, const T* column_squares,
                Outlet<T> outlet);

  /// Adds to sums(r, j) the dot product of row r of `values` with line j of the weights, which is padded with
  /// zeros.
  void (*weigh)(Tile<T> values, const T* weights, std::size_t line_stride, Tile<T> sums);

  /// Copies the cells of a square in `rows` and `columns` to their mirror images. The rows are whole strips.
  void (*mirror)(T* square, std::size_t stride, Range rows, Range columns);

  /// sums[c] = sum over r of weights[r] * rows[r][first + c], for `columns` padded to whole strips.
  void (*combine)(const T* const* rows, const T* weights, std::size_t count, std::size_t first,
                  std::size_t columns, double* sums);
};

/// The most float32 terms that a tile adds up before it moves the sum to float64.
inline constexpr std::size_t most_narrow_terms = 32;
/// `weigh` adds up this many strips at a time, so that a wider tile gives the same bits.
inline constexpr std::size_t weighed_strips = 8;

}  // namespace hanbetsu::svm
