#include "svm/panel.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>

#include "runtime/dispatch.hpp"
#include "runtime/interrupt.hpp"
#include "svm/points.hpp"

namespace hanbetsu::svm {
namespace {

// A tile of 24 rows by 512 bytes leaves most of L1 to the strips.
constexpr std::size_t tile_rows = 24;
constexpr std::size_t tile_strips = 8;
// Past this many features, eight strips would crowd L2; a tile then spans four.
constexpr std::size_t many_features = 256;
// Strips of points that are this wide and this empty would be mostly zeros, and too large for any cache.
constexpr std::size_t inverted_features = 1024;
constexpr std::size_t inverted_sparsity = 20;
// Kernel values below exp(-this) are as good as zero.
constexpr double negligible_exponent = 50;

// Sparse rows pick their lines of the strips at random, so they go fastest a band of features at a time,
// with that band of four strips in L1. Rows with few entries per band are left whole.
template <class T>
class Bands {
 public:
  Bands(std::span<const Row<T>> rows, std::size_t n_features)
      : rows_(rows), count_(count_for(rows, n_features)), parts_(count_ > 1 ? count_ * rows.size() : 0) {
    for (std::size_t r = 0; count_ > 1 && r < rows.size(); ++r) {
      const Row<T>& row = rows[r];
      Index begin = 0;
      for (std::size_t band = 0; band < count_; ++band) {
        Index end = begin;
        while (end < row.size && row.features[end] < (band + 1) * band_features) ++end;
        parts_[band * rows.size() + r] = {row.values + begin, row.features + begin, end - begin, 0};
        begin = end;
      }
    }
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] const Row<T>* rows(std::size_t band) const {
    return count_ > 1 ? parts_.data() + band * rows_.size() : rows_.data();
  }

 private:
  static constexpr std::size_t band_features = 96;
  static constexpr double least_band_entries = 8;

  static std::size_t count_for(std::span<const Row<T>> rows, std::size_t n_features) {
    const std::size_t count = divide_up(n_features, band_features);
    const bool sparse =
        rows.size() >= tile_rows / 2 && rows[0].features != nullptr && n_features > many_features;
    return sparse && mean_size(rows) >= least_band_entries * static_cast<double>(count) ? count : 1;
  }

  std::span<const Row<T>> rows_;
  std::size_t count_;
  Scratch<Row<T>> parts_;
};

}  // namespace

template <class T>
Panel<T>::Panel(std::span<const Row<T>> points, std::size_t n_features)
    : size_(points.size()), n_features_(n_features), squares_(round_up(size_, max_lanes<T>), 0) {
  std::size_t entries = 0;
  for (std::size_t c = 0; c < size_; ++c) {
    squares_[c] = points[c].square;
    entries += points[c].size;
  }
  if (n_features > inverted_features && entries * inverted_sparsity < size_ * n_features) {
    invert(points, entries);
  } else {
    pack(points);
  }
}

template <class T>
void Panel<T>::pack(std::span<const Row<T>> points) {
  constexpr std::size_t width = max_lanes<T>;
  strips_ = Buffer<T>(squares_.size() * n_features_);
  if (points.empty() || points[0].features == nullptr) {
    tiles<KernelTiles<T>>().pack(points.data(), size_, n_features_, strips_.data());
    return;
  }
  for (std::size_t c = 0; c < size_; ++c) {
    T* column = strips_.data() + c / width * width * n_features_ + c % width;
    if (c % width == 0) std::fill_n(column, width * n_features_, T{0});
    for (std::size_t k = 0; k < points[c].size; ++k)
      column[points[c].features[k] * width] = points[c].values[k];
  }
}

template <class T>
void Panel<T>::invert(std::span<const Row<T>> points, std::size_t entries) {
  const std::size_t mask = std::bit_ceil(std::min(n_features_, 4 * entries + 1)) - 1;
  sparse_points_.assign(points.begin(), points.end());
  bucket_starts_.assign(mask + 2, 0);
  for (const Row<T>& point : points) {
    for (std::size_t k = 0; k < point.size; ++k) ++bucket_starts_[point.features[k] & mask];
  }
  std::partial_sum(bucket_starts_.begin(), bucket_starts_.end(), bucket_starts_.begin());
  entries_.resize(entries);
  for (std::size_t c = size_; c-- > 0;) {
    for (std::size_t k = 0; k < points[c].size; ++k) {
      const Index feature = points[c].features[k];
      entries_[--bucket_starts_[feature & mask]] = {feature, static_cast<Index>(c), points[c].values[k]};
    }
  }
}

template <class T>
void Panel<T>::inverted_dots(const Row<T>* rows, Tile<T> tile) const {
  const std::size_t mask = bucket_starts_.size() - 2;
  for (std::size_t r = 0; r < tile.rows; ++r) {
    T* dots = tile.values + r * tile.stride;
    std::fill_n(dots, tile.stride, T{0});
    for (std::size_t k = 0; k < rows[r].size; ++k) {
      const Index feature = rows[r].features[k];
      const T value = rows[r].values[k];
      for (std::size_t e = bucket_starts_[feature & mask]; e < bucket_starts_[(feature & mask) + 1]; ++e) {
        if (entries_[e].feature == feature) dots[entries_[e].point] += value * entries_[e].value;
      }
    }
  }
}

template <class T>
double Panel<T>::squared_distance(const Row<T>& row, std::size_t point) const {
  constexpr std::size_t width = max_lanes<T>;
  const bool packed = sparse_points_.empty();
  const std::size_t step = packed ? width : 1;
  const Row<T> other = packed ? Row<T>{strips_.data() + point / width * width * n_features_ + point % width,
                                       nullptr, static_cast<Index>(n_features_), 0}
                              : sparse_points_[point];
  constexpr Index none = std::numeric_limits<Index>::max();
  double sum = 0;
  for (std::size_t i = 0, j = 0; i < row.size || j < other.size;) {
    const Index mine = i < row.size ? row.feature(i) : none;
    const Index theirs = j < other.size ? other.feature(j) : none;
    double difference = mine <= theirs ? row.values[i++] : 0;
    if (theirs <= mine) difference -= other.values[step * j++];
    sum += difference * difference;
  }
  return sum;
}

// Replaces a far row's dot products by -distance^2 / 2.
template <class T>
void Panel<T>::measure_directly(double gamma, const Row<T>& row, Range points, T* dots) const {
  const double rounding = 4 * (row.size + 4.0) * std::numeric_limits<T>::epsilon() * row.square;
  const double reach = negligible_exponent / gamma + rounding;
  for (std::size_t c = 0; c < points.size(); ++c) {
    const double rough = double{row.square} + squares_[points.begin + c] - 2.0 * dots[c];
    dots[c] = static_cast<T>(-(rough > reach ? rough : squared_distance(row, points.begin + c)) / 2);
  }
}

template <class T>
void Panel<T>::evaluate(KernelShape<T> shape, std::span<const Row<T>> rows, const T* weights, double* sums,
                        const void* closure, Consumer consumer) const {
  constexpr std::size_t width = max_lanes<T>;
  constexpr std::size_t tiles_between_checks = 64;
  const auto& kernels = tiles<KernelTiles<T>>();
  const bool packed = sparse_points_.empty();
  const std::size_t strips = n_features_ > many_features ? tile_strips / 2 : tile_strips;
  const std::size_t stride = packed ? strips * width : squares_.size();
  const std::size_t height = packed ? tile_rows : 1;
  const Scratch<T> values(height * stride);
  const Bands<T> bands(rows, packed ? n_features_ : 0);
  std::array<T, tile_rows> row_squares;

  for (std::size_t first = 0; first < size_; first += stride) {
    if ((first / stride + 1) % tiles_between_checks == 0 && rows.size() > 1) check_interrupt();
    const Range points{first, std::min(size_, first + stride)};
    for (std::size_t top = 0; top < rows.size(); top += height) {
      const Tile<T> tile{values.data(), std::min(height, rows.size() - top), points.size(), stride};
      if (packed) {
        const Strips<T> part{strips_.data() + first * n_features_, divide_up(points.size(), width),
                             width * n_features_};
        for (std::size_t band = 0; band < bands.count(); ++band)
          kernels.dots(bands.rows(band) + top, part, tile, band > 0);
      } else {
        inverted_dots(&rows[top], tile);
      }
      for (std::size_t r = 0; shape.kind == Kernel::rbf && r < tile.rows; ++r) {
        const Row<T>& row = rows[top + r];
        const bool near = shape.gamma * row.square <= static_cast<T>(far_row<T>);
        row_squares[r] = near ? row.square : -1;
        if (!near) measure_directly(shape.gamma, row, points, tile.values + r * stride);
      }
      if (weights == nullptr) {
        kernels.apply(shape, tile, row_squares.data(), squares_.data() + first, nullptr, nullptr);
        consumer(closure, tile, top, first);
        continue;
      }
      for (std::size_t c = 0; c < points.size(); c += tile_strips * width) {  // Keeps float32 sums short.
        kernels.apply(shape,
                      {tile.values + c, tile.rows, std::min(tile_strips * width, points.size() - c), stride},
                      row_squares.data(), squares_.data() + first + c, weights + first + c, sums + top);
      }
    }
  }
}

template class Panel<float>;
template class Panel<double>;

}  // namespace hanbetsu::svm
