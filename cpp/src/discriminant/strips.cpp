#include "discriminant/strips.hpp"

#include <utility>

#include "runtime/dense_tiles.hpp"

namespace hanbetsu {
namespace {

std::size_t even_width(std::size_t features) {
  return round_up(divide_up(features, divide_up(features, panel_depth)), max_lanes<double>);
}

template <class T>
void copy_cells(StridedView<const T> from, StridedView<T> to) {
  for (std::size_t i = 0; i < from.rows; ++i) std::copy_n(&from(i, 0), from.columns, &to(i, 0));
}

}  // namespace

Strips::Strips(std::size_t rows, std::size_t features, bool single)
    : rows_(rows),
      features_(features),
      width_(even_width(features)),
      row_step_(width_),
      strip_step_(rows * width_),
      singles_(single ? count() * strip_step_ : 0),
      doubles_(Matrix::uninitialised(single ? 0 : count(), strip_step_)) {}

Strips::Strips(Matrix matrix)
    : rows_(matrix.rows()),
      features_(matrix.columns()),
      width_(even_width(features_)),
      row_step_(features_),
      strip_step_(width_),
      doubles_(std::move(matrix)) {}

Strips Strips::copy() const {
  Strips other(rows_, features_, is_single());
  for_each_strip(other, [&](std::size_t strip) {
    if (is_single()) {
      copy_cells(singles(strip), other.singles(strip));
    } else {
      copy_cells(doubles(strip), other.doubles(strip));
    }
  });
  return other;
}

}  // namespace hanbetsu
