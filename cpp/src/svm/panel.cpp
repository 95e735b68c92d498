#include "svm/panel.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>

#include "runtime/dispatch.hpp"
#include "runtime/interrupt.hpp"
namespace hanbetsu::svm {
namespace {

// A tile of 24 rows by 512 bytes leaves most of L1 to the strips. A lone row has all that room.
constexpr std::size_t tile_rows = 24;
static_assert(tile_rows <= most_narrow_terms);
constexpr std::size_t tile_strips = weighed_strips;
// Past this many features, eight strips would crowd L2; a tile then spans four.
constexpr std::size_t many_features = 256;
// Strips of points that are this wide and this empty would be mostly zeros, and too large for any cache.
constexpr std::size_t inverted_features = 1024;
constexpr std::size_t inverted_sparsity = 20;
// Kernel values below exp(-this) are as good as zero.
constexpr double negligible_exponent = 50;

// A binary search without a branch on the data, so that several run at once.
template <class T>
Index entries_below(const Row<T>& row, Index feature) {
  if (row.size == 0) return 0;
  Index first = 0;
  for (Index size = row.size; size > 1; size -= size / 2)
    first += row.features[first + size / 2 - 1] < feature ? size / 2 : 0;
  return first + (row.features[first] < feature ? 1 : 0);
}

// Wide rows go a band of features at a time, so that the band of the strips stays in cache. Sparse rows pick
// their lines at random and need it in L1; those with few entries per band are left whole.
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
        const Index end = sparse_ ? entries_below(row, limit) : limit;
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
  static constexpr std::size_t sparse_band_features = 96;
  static constexpr double least_band_entries = 8;

  [[nodiscard]] std::size_t count_for(std::size_t n_features) const {
    if (rows_.size() < tile_rows / 2 || n_features <= many_features) return 1;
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

}  // namespace

template <class T>
Panel<T>::Panel(std::span<const Row<T>> points, std::size_t n_features)
    : size_(points.size()), n_features_(n_features), squares_(round_up(size_, max_lanes<T>), 0) {
  std::size_t entries = 0;
  for (std::size_t c = 0; c < size_; ++c) {
    squares_[c] = points[c].square;
    entries += points[c].size;
  }
  if (may_invert(n_features) && entries * inverted_sparsity < size_ * n_features) {
    invert(points, entries);
    return;
  }
  strips_ = Buffer<T>(squares_.size() * n_features_);
  if (points.empty() || points[0].features == nullptr) {
    put(0, points);
  } else {
    scatter(points);
  }
}

template <class T>
Panel<T>::Panel(std::size_t size, std::size_t n_features)
    : size_(size),
      n_features_(n_features),
      squares_(round_up(size, max_lanes<T>), 0),
      strips_(squares_.size() * n_features) {}

template <class T>
bool Panel<T>::may_invert(std::size_t n_features) {
  return n_features > inverted_features;
}

template <class T>
std::size_t Panel<T>::most_bytes(std::size_t n_features, double row_size) {
  const auto inverted = static_cast<std::size_t>(row_size * inverted_sparsity);
  return sizeof(T) * (1 + (may_invert(n_features) ? std::min(n_features, inverted) : n_features));
}

template <class T>
void Panel<T>::put(std::size_t first, std::span<const Row<T>> points) {
  std::ranges::transform(points, squares_.data() + first, &Row<T>::square);
  tiles<KernelTiles<T>>().pack(points.data(), points.size(), n_features_,
                               strips_.data() + first * n_features_);
}

template <class T>
void Panel<T>::scatter(std::span<const Row<T>> points) {
  constexpr std::size_t width = max_lanes<T>;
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

// A far row goes through the kernel function alone, with -distance^2 / 2 for its dot products and no squares.
template <class T>
void Panel<T>::measure_directly(KernelShape<T> shape, const Row<T>& row, Range points, T* dots,
                                Outlet<T> outlet) const {
  const std::size_t padded = round_up(points.size(), max_lanes<T>);
  const Scratch<T> zeros(padded);
  std::fill_n(zeros.data(), padded, T{0});
  const double rounding = 4 * (row.size + 4.0) * std::numeric_limits<T>::epsilon() * row.square;
  const double reach = negligible_exponent / shape.gamma + rounding;
  for (std::size_t c = 0; c < points.size(); ++c) {
    const double rough = double{row.square} + squares_[points.begin + c] - 2.0 * dots[c];
    dots[c] = static_cast<T>(-(rough > reach ? rough : squared_distance(row, points.begin + c)) / 2);
  }
  tiles<KernelTiles<T>>().apply(shape, {dots, 1, points.size(), 0}, zeros.data(), zeros.data(), outlet);
}

// From the dot products of `rows` with the points from `first` on, to their kernel values.
template <class T>
void Panel<T>::finish(KernelShape<T> shape, const Row<T>* rows, std::size_t first, Tile<T> tile,
                      Outlet<T> outlet) const {
  const auto apply = tiles<KernelTiles<T>>().apply;
  const auto is_near = [&](const Row<T>& row) {
    return shape.kind != Kernel::rbf || shape.gamma * row.square <= static_cast<T>(far_row<T>);
  };
  std::array<T, tile_rows> row_squares;
  for (std::size_t top = 0, end = 0; top < tile.rows; top = ++end) {
    for (; end < tile.rows && is_near(rows[end]); ++end) row_squares[end] = rows[end].square;
    if (end > top) {
      apply(shape, {tile.values + top * tile.stride, end - top, tile.columns, tile.stride}, &row_squares[top],
            &squares_[first], outlet.from(top, 0));
    }
    if (end < tile.rows)
      measure_directly(shape, rows[end], {first, first + tile.columns}, tile.values + end * tile.stride,
                       outlet.from(end, 0));
  }
}

template <class T>
void Panel<T>::evaluate(KernelShape<T> shape, std::span<const Row<T>> rows, Outlet<T> outlet,
                        const void* closure, Consumer consumer) const {
  constexpr std::size_t width = max_lanes<T>;
  constexpr double values_between_checks = 1 << 26;
  const bool packed = sparse_points_.empty();
  const std::size_t height = packed && rows.size() > 1 ? tile_rows : 1;
  const std::size_t strips =
      n_features_ > many_features ? tile_strips / 2 : tile_strips * (tile_rows / height);
  const std::size_t stride = packed ? strips * width : squares_.size();
  const Scratch<T> values(height * stride);
  const Bands<T> bands(rows, packed ? n_features_ : 0);
  std::array<T*, tile_rows> in_place;
  for (std::size_t r = 0; r < std::min(height, rows.size()); ++r) in_place[r] = &values[r * stride];

  double unchecked = 0;
  for (std::size_t first = 0; first < size_; first += stride) {
    for (std::size_t top = 0; top < rows.size(); top += height) {
      const Tile<T> tile{values.data(), std::min(height, rows.size() - top), std::min(stride, size_ - first),
                         stride};
      if (packed) {
        bands.dots(top, {&strips_[first * n_features_], divide_up(tile.columns, width), width * n_features_},
                   tile);
      } else {
        inverted_dots(&rows[top], tile);
      }
      finish(shape, &rows[top], first, tile,
             consumer == nullptr ? outlet.from(top, first) : Outlet<T>{in_place.data()});
      if (consumer != nullptr) consumer(closure, tile, top, first);
      unchecked += static_cast<double>(tile.rows * stride) * (rows[top].size + 16.0);
      if (unchecked > values_between_checks) {
        check_interrupt();
        unchecked = 0;
      }
    }
  }
}

template class Panel<float>;
template class Panel<double>;

}  // namespace hanbetsu::svm
