// The kernel matrix of the training points, which is all that the solver knows of the data.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "hanbetsu/data.hpp"
#include "svm/kernel_tiles.hpp"
#include "svm/points.hpp"
#include "svm/row.hpp"

namespace hanbetsu::svm {

/// Symmetric, and shared by threads.
template <class T>
class KernelMatrix {
 public:
  virtual ~KernelMatrix() = default;

  /// out[r][c] = K(rows[r], columns[c]). Each out[r] is filled up to a multiple of max_lanes<T>.
  virtual void values(Indices rows, Indices columns, T* const* out) const = 0;

  /// values(points, points, ...) into rows `stride` apart.
  virtual void square(Indices points, T* out, std::size_t stride) const {
    values(points, points, lines(out, points.size(), stride).data());
  }

  /// out[r] = the sum over c of K(rows[r], columns[c]) * weights[c].
  virtual void products(Indices rows, Indices columns, const double* weights, double* out) const = 0;

  /// Rough floating-point operations, counted at float64's speed, for one value and for one call of products.
  [[nodiscard]] virtual double value_work() const = 0;
  [[nodiscard]] virtual double products_work(std::size_t rows, std::size_t columns) const {
    return value_work() * static_cast<double>(rows) * static_cast<double>(columns);
  }

 protected:
  static std::vector<T*> lines(T* first, std::size_t count, std::size_t stride) {
    std::vector<T*> starts(count);
    for (std::size_t r = 0; r < count; ++r) starts[r] = first + r * stride;
    return starts;
  }
};

struct Kernels {
  std::unique_ptr<const KernelMatrix<double>> exact;
  std::unique_ptr<const KernelMatrix<float>> fast;  ///< Null where float32 would not serve.
  /// Per point, with |K(i, j)| <= magnitude[i] * magnitude[j].
  std::vector<double> magnitude;
  /// Per point. In either precision, a term of `products` is off by at most
  /// epsilon * magnitude[i] * magnitude[j] * (rounding[i] + rounding[j]) * |weight|.
  std::vector<double> rounding;
  const Points<double>* linear_points = nullptr;  ///< The points, if the kernel is their dot product.
};

/// `narrow` is `points` times `narrow_factor`, or empty.
Kernels computed_kernels(KernelShape<double> shape, const Points<double>& points, const Points<float>& narrow,
                         double narrow_factor);

/// Point i is row, and column, rows[i] of `gram`.
Kernels precomputed_kernels(const Table& gram, std::vector<Index> rows);

/// Refuses a table that is not square, finite and symmetric.
void check_gram(const Table& gram);

/// The sum of weights[c] * point columns[c], as a dense vector.
std::vector<double> weighted_sum(const Points<double>& points, Indices columns, const double* weights);

/// out[r] = point rows[r] . vector
void project(const Points<double>& points, Indices rows, const double* vector, double* out);

}  // namespace hanbetsu::svm
