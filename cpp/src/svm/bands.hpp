// The dot products of some rows with packed points, cut up for the caches.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "runtime/dispatch.hpp"
#include "runtime/memory.hpp"
#include "svm/kernel_tiles.hpp"
#include "svm/row.hpp"

namespace hanbetsu::svm {

/// Past this many features, a tile's strips would crowd L2.
inline constexpr std::size_t many_features = 256;

// A binary search without a branch on the data, so that several run at once.
template <class T>
Index entries_below(const Row<T>& row, Index feature) {
  if (row.size == 0) return 0;
  Index first = 0;
  for (Index size = row.size; size > 1; size -= size / 2)
    first += row.features[first + size / 2 - 1] < feature ? size / 2 : 0;
  return first + (row.features[first] < feature ? 1 : 0);
}

/// Wide rows go a band of features at a time, so that the band of the strips stays in cache. Sparse rows pick
/// their lines at random and need it in L1; those with few entries per band are left whole.
template <class T>
class Bands {
 public:
  Bands(std::span<const Row<T>> rows, std::size_t n_features)
      : rows_(rows),
        sparse_(!rows.empty() && rows[0].features != nullptr),
        count_(count_for(n_features)),
        width_(divide_up(n_features, count_)),
        parts_(count_ > 1 ? count_ * rows.size() : 0) {
    for (std::size_t r = 0; count_ > 1 && r < rows.size(); ++r) {
      const Row<T>& row = rows[r];
      Index begin = 0;
      for (std::size_t band = 0; band < count_; ++band) {
        const auto limit = static_cast<Index>(std::min(n_features, (band + 1) * width_));
        const Index end = !sparse_ ? limit : (band + 1 < count_ ? entries_below(row, limit) : row.size);
        parts_[band * rows.size() + r] = {row.values + begin, sparse_ ? row.features + begin : nullptr,
                                          end - begin, 0};
        begin = end;
      }
    }
  }

  // Sets the tile to the dot products of the rows from `top` on.
  void dots(std::size_t top, Strips<T> strips, Tile<T> tile) const {
    const auto multiply = tiles<KernelTiles<T>>().dots;
    for (std::size_t band = 0; band < count_; ++band) {
      const Row<T>* rows = count_ > 1 ? &parts_[band * rows_.size()] : rows_.data();
      const std::size_t skipped = sparse_ ? 0 : band * width_ * max_lanes<T>;
      multiply(rows + top, {strips.data + skipped, strips.count, strips.stride}, tile, band > 0);
    }
  }

 private:
  static constexpr std::size_t dense_band_features = 512;
  static constexpr std::size_t sparse_band_features = 128;
  static constexpr double least_band_entries = 11;
  static constexpr std::size_t least_rows = 12;  // Fewer do not use a band often enough.

  [[nodiscard]] std::size_t count_for(std::size_t n_features) const {
    if (rows_.size() < least_rows || n_features <= many_features) return 1;
    if (!sparse_) return divide_up(n_features, dense_band_features);
    const std::size_t count = divide_up(n_features, sparse_band_features);
    return mean_size(rows_) >= least_band_entries * static_cast<double>(count) ? count : 1;
  }

  std::span<const Row<T>> rows_;
  bool sparse_;
  std::size_t count_;
  std::size_t width_;
  Scratch<Row<T>> parts_;
};

}  // namespace hanbetsu::svm
