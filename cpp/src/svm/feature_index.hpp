// Wide and sparse points, indexed by feature, so that a dot product visits only the features that both have.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "svm/row.hpp"

namespace hanbetsu::svm {

template <class T>
class FeatureIndex {
 public:
  /// The points' values must outlive it.
  FeatureIndex(std::span<const Row<T>> points, std::size_t n_features)
      : points_(points.begin(), points.end()),
        entries_(total_size(points)),
        mask_(std::bit_ceil(std::min(n_features, 4 * entries_.size() + 1)) - 1),
        starts_(mask_ + 2) {
    for (const Row<T>& point : points) {
      for (std::size_t k = 0; k < point.size; ++k) ++starts_[point.features[k] & mask_];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::size_t c = points.size(); c-- > 0;) {
      for (std::size_t k = 0; k < points[c].size; ++k) {
        const Index feature = points[c].features[k];
        entries_[--starts_[feature & mask_]] = {feature, static_cast<Index>(c), points[c].values[k]};
      }
    }
  }

  [[nodiscard]] const Row<T>& point(std::size_t c) const { return points_[c]; }

  /// out[c] = row . point c, and 0 past the last point.
  void dots(const Row<T>& row, std::span<T> out) const {
    std::ranges::fill(out, T{0});
    for (std::size_t k = 0; k < row.size; ++k) {
      const Index feature = row.features[k];
      const T value = row.values[k];
      for (std::size_t e = starts_[feature & mask_]; e < starts_[(feature & mask_) + 1]; ++e) {
        if (entries_[e].feature == feature) out[entries_[e].point] += value * entries_[e].value;
      }
    }
  }

 private:
  struct Entry {
    Index feature;
    Index point;
    T value;
  };

  std::vector<Row<T>> points_;
  std::vector<Entry> entries_;  // A feature's are in bucket feature & mask_.
  std::size_t mask_;
  std::vector<std::size_t> starts_;
};

}  // namespace hanbetsu::svm
