// Points packed so that a row's kernel values against all of them come out in SIMD.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/memory.hpp"
#include "runtime/range.hpp"
#include "svm/kernel_tiles.hpp"
#include "svm/row.hpp"

namespace hanbetsu::svm {

/// The RBF kernel takes |x - z|^2 as |x|^2 + |z|^2 - 2 x.z, which cancels for a row that lies many kernel
/// widths from the centre. Past this value of gamma |x|^2, a row's near neighbours are measured directly.
template <class T>
inline constexpr double far_row = sizeof(T) == 8 ? 4096 : 128;

template <class T>
class Panel {
 public:
  /// Sparse points must outlive the panel, and meet only sparse rows.
  Panel(std::span<const Row<T>> points, std::size_t n_features);

  [[nodiscard]] std::size_t size() const { return size_; }

  /// sums[r] += the sum over c of weights[c] * k(rows[r], point c). `weights` is padded with zeros to whole
  /// strips.
  void add_products(KernelShape<T> shape, std::span<const Row<T>> rows, const T* weights,
                    double* sums) const {
    evaluate(shape, rows, weights, sums, nullptr, nullptr);
  }

  /// Calls use(tile, first row, first point) with tiles of kernel values. A row meets the points in order.
  template <class Use>
  void for_each_tile(KernelShape<T> shape, std::span<const Row<T>> rows, const Use& use) const {
    evaluate(shape, rows, nullptr, nullptr, &use,
             [](const void* closure, Tile<T> tile, std::size_t row, std::size_t point) {
               (*static_cast<const Use*>(closure))(tile, row, point);
             });
  }

 private:
  using Consumer = void (*)(const void*, Tile<T>, std::size_t, std::size_t);

  struct Entry {
    Index feature;
    Index point;
    T value;
  };

  void pack(std::span<const Row<T>> points);
  void invert(std::span<const Row<T>> points, std::size_t entries);
  void inverted_dots(const Row<T>* rows, Tile<T> tile) const;
  [[nodiscard]] double squared_distance(const Row<T>& row, std::size_t point) const;
  void measure_directly(double gamma, const Row<T>& row, Range points, T* dots) const;
  void evaluate(KernelShape<T> shape, std::span<const Row<T>> rows, const T* weights, double* sums,
                const void* closure, Consumer consumer) const;

  std::size_t size_;
  std::size_t n_features_;
  Buffer<T> squares_;
  Buffer<T> strips_;
  // Wide and sparse points are indexed by feature instead: a feature's entries are in bucket feature %
  // buckets.
  std::vector<std::size_t> bucket_starts_;
  std::vector<Entry> entries_;
  std::vector<Row<T>> sparse_points_;
};

}  // namespace hanbetsu::svm
