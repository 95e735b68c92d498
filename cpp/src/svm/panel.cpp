#include "svm/panel.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "runtime/dispatch.hpp"
#include "runtime/interrupt.hpp"
#include "svm/bands.hpp"

namespace hanbetsu::svm {
namespace {

// A tile of 24 rows by 512 bytes leaves most of L1 to the strips. A lone row has all that room.
constexpr std::size_t tile_rows = 24;
static_assert(tile_rows <= most_narrow_terms);
constexpr std::size_t tile_strips = weighed_strips;
// Strips of points that are this wide and this empty would be mostly zeros, and too large for any cache.
constexpr std::size_t inverted_features = 1024;
constexpr std::size_t inverted_sparsity = 20;
// Kernel values below exp(-this) are as good as zero.
constexpr double negligible_exponent = 50;

}  // namespace

template <class T>
Panel<T>::Panel(std::span<const Row<T>> points, std::size_t n_features)
    : size_(points.size()), n_features_(n_features), squares_(round_up(size_, max_lanes<T>), 0) {
  std::ranges::transform(points, squares_.data(), &Row<T>::square);
  if (may_invert(n_features) && total_size(points) * inverted_sparsity < size_ * n_features) {
    index_.emplace(points, n_features);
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
double Panel<T>::squared_distance(const Row<T>& row, std::size_t point) const {
  constexpr std::size_t width = max_lanes<T>;
  const bool packed = !index_;
  const std::size_t step = packed ? width : 1;
  const Row<T> other = packed ? Row<T>{strips_.data() + point / width * width * n_features_ + point % width,
                                       nullptr, static_cast<Index>(n_features_), 0}
                              : index_->point(point);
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
  std::array<T, tile_rows> row_squares;
  for (std::size_t top = 0, end = 0; top < tile.rows; top = ++end) {
    for (; end < tile.rows && is_near(shape, rows[end]); ++end) row_squares[end] = rows[end].square;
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
  const bool packed = !index_;
  const std::size_t height = packed && rows.size() > 1 ? tile_rows : 1;
  const std::size_t strips =
      n_features_ > many_features ? tile_strips / 2 : tile_strips * (tile_rows / height);
  const std::size_t stride = packed ? strips * width : squares_.size();
  const Scratch<T> values(height * stride);
  // Finding a sparse row's bands costs more than they save in a single tile.
  const bool banded = packed && (size_ > stride || rows.empty() || rows[0].features == nullptr);
  const Bands<T> bands(rows, banded ? n_features_ : 0);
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
        index_->dots(rows[top], {tile.values, stride});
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
