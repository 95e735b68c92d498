// Points packed so that a row's kernel values against all of them come out in SIMD.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "runtime/memory.hpp"
#include "runtime/range.hpp"
#include "svm/feature_index.hpp"
#include "svm/kernel_tiles.hpp"
#include "svm/row.hpp"

namespace hanbetsu::svm {

/// The RBF kernel takes |x - z|^2 as |x|^2 + |z|^2 - 2 x.z, which cancels for a row that lies many kernel
/// widths from the centre. Past this value of gamma |x|^2, a row's near neighbours are measured directly.
template <class T>
inline constexpr double far_row = sizeof(T) == 8 ? 4096 : 128;

template <class T>
bool is_near(KernelShape<T> shape, const Row<T>& row) {
  return shape.kind != Kernel::rbf || shape.gamma * row.square <= static_cast<T>(far_row<T>);
}

template <class T>
class Panel {
 public:
  /// Sparse points meet only sparse rows. If they may be inverted, they must outlive the panel.
  Panel(std::span<const Row<T>> points, std::size_t n_features);

  /// Room for dense points, which `put` fills.
  Panel(std::size_t size, std::size_t n_features);
  /// Dense points from `first` on. Each call starts a strip, and only the last may leave one unfinished.
  void put(std::size_t first, std::span<const Row<T>> points);

  /// Whether sparse points of this width may be indexed by feature, and not packed.
  static bool may_invert(std::size_t n_features);
  /// The most memory that a point takes, among points of `row_size` stored values on average.
  static std::size_t most_bytes(std::size_t n_features, double row_size);

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Sends k(rows[r], point c) to the outlet, in which whatever is indexed by c is padded to whole strips.
  void evaluate(KernelShape<T> shape, std::span<const Row<T>> rows, Outlet<T> outlet) const {
    evaluate(shape, rows, outlet, nullptr, nullptr);
  }

  /// Calls use(tile, first row, first point) with tiles of kernel values. A row meets the points in order.
  template <class Use>
  void for_each_tile(KernelShape<T> shape, std::span<const Row<T>> rows, const Use& use) const {
    evaluate(shape, rows, {}, &use,
             [](const void* closure, Tile<T> tile, std::size_t row, std::size_t point) {
               (*static_cast<const Use*>(closure))(tile, row, point);
             });
  }

 private:
  using Consumer = void (*)(const void*, Tile<T>, std::size_t, std::size_t);

  void scatter(std::span<const Row<T>> points);
  [[nodiscard]] double squared_distance(const Row<T>& row, std::size_t point) const;
  void measure_directly(KernelShape<T> shape, const Row<T>& row, Range points, T* dots,
                        Outlet<T> outlet) const;
  void finish(KernelShape<T> shape, const Row<T>* rows, std::size_t first, Tile<T> tile,
              Outlet<T> outlet) const;
  void evaluate(KernelShape<T> shape, std::span<const Row<T>> rows, Outlet<T> outlet, const void* closure,
                Consumer consumer) const;

  std::size_t size_;
  std::size_t n_features_;
  Buffer<T> squares_;
  Buffer<T> strips_;
  std::optional<FeatureIndex<T>> index_;  // In place of the strips.
};

}  // namespace hanbetsu::svm
