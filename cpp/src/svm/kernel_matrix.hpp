// The kernel matrix of the training points, which is all that the solver knows of the data.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "hanbetsu/data.hpp"
#include "svm/kernel_tiles.hpp"
#include "svm/panel.hpp"
#include "svm/points.hpp"
#include "svm/row.hpp"

namespace hanbetsu::svm {

/// Some points, as the columns of a part of the matrix. With `keep`, they are packed once for all the calls.
template <class T>
struct Columns {
  std::vector<Index> points;
  bool keep = false;
  std::vector<std::optional<Panel<T>>> panels = {};
};

/// Symmetric, and shared by threads.
template <class T>
class KernelMatrix {
 public:
  virtual ~KernelMatrix() = default;

  /// out[r][c] = K(rows[r], column c). Each out[r] is filled up to a multiple of max_lanes<T>.
  virtual void values(Indices rows, Columns<T>& columns, T* const* out) const = 0;

  /// The values among `points`, in rows `stride` apart.
  virtual void square(Indices points, T* out, std::size_t stride) const = 0;

  /// out[c] = the sum over r of weights[r] * K(rows[r], column c).
  virtual void products(Indices rows, const double* weights, Columns<T>& columns, double* out) const = 0;

  /// What `Columns::keep` costs a point.
  [[nodiscard]] virtual std::size_t packed_bytes() const { return 0; }

  /// Rough floating-point operations, counted at float64's speed, for one value and for one call of products.
  [[nodiscard]] virtual double value_work() const = 0;
  [[nodiscard]] virtual double products_work(std::size_t columns, std::size_t rows) const {
    return value_work() * static_cast<double>(rows) * static_cast<double>(columns);
  }
};

struct Kernels {
  std::unique_ptr<const KernelMatrix<double>> exact;
  std::unique_ptr<const KernelMatrix<float>> fast;  ///< Null where float32 would not serve.
  /// Per point, as value_bound.hpp defines them.
  std::vector<double> magnitude;
  std::vector<double> rounding;
  const Points<double>* linear_points = nullptr;  ///< The points, if the kernel is their dot product.
};

/// `narrow` is `points` times `narrow_factor`, or empty.
Kernels computed_kernels(KernelShape<double> shape, const Points<double>& points, const Points<float>& narrow,
                         double narrow_factor);

/// Point i is row, and column, rows[i] of `gram`.
Kernels precomputed_kernels(const Table& gram, std::vector<Index> rows);

/// The sum of weights[c] * point columns[c], as a dense vector.
std::vector<double> weighted_sum(const Points<double>& points, Indices columns, const double* weights);

/// out[r] = point rows[r] . vector
void project(const Points<double>& points, Indices rows, const double* vector, double* out);

}  // namespace hanbetsu::svm
