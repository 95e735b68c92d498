#include "discriminant/moments.hpp"

#include <algorithm>
#include <numeric>

#include "discriminant/residuals.hpp"
#include "runtime/dense.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

// Up to this many features, square matrices are cheap however few the rows.
constexpr std::size_t narrow_features = 128;
constexpr double cheap_cells = 1 << 20;
constexpr double most_cells = 1 << 29;

double cells_of(std::size_t count, std::size_t size) {
  return static_cast<double>(count) * static_cast<double>(size) * static_cast<double>(size);
}

}  // namespace

bool is_wide_shape(std::size_t rows, std::size_t features) {
  return features > narrow_features && features > 2 * rows;
}

bool keeps_class_scatter(bool quadratic, std::size_t classes, std::size_t features) {
  return quadratic || cells_of(classes, round_up(features, max_lanes<double>)) <= cheap_cells;
}

void check_square_room(std::size_t count, std::size_t size) {
  if (cells_of(count, size) > most_cells) {
    refuse("This needs ", count, " x ", size, " x ", size, " numbers, and the limit is ",
           static_cast<std::size_t>(most_cells), ". Use fewer features or classes.");
  }
}

ClassMoments::ClassMoments(std::size_t classes, std::size_t features, bool by_class)
    : weights(classes), anchors(classes, features), offsets(classes, features), per_class(by_class) {}

double ClassMoments::total_weight() const { return std::accumulate(weights.begin(), weights.end(), 0.0); }

std::size_t ClassMoments::n_present() const {
  return n_classes() - static_cast<std::size_t>(std::ranges::count(weights, 0.0));
}

std::vector<double> ClassMoments::shares() const {
  std::vector<double> shares = weights;
  const double total = total_weight();
  for (double& share : shares) share /= total;
  return shares;
}

void ClassMoments::allocate_squares() {
  const std::size_t padded = round_up(n_features(), max_lanes<double>);
  check_square_room(n_squares(), padded);
  squares = Matrix(n_squares() * padded, padded);
}

MatrixView ClassMoments::square(std::size_t index) {
  return {squares.row(index * squares.columns()), n_features(), n_features(), squares.columns()};
}

ConstMatrixView ClassMoments::square(std::size_t index) const {
  return {squares.row(index * squares.columns()), n_features(), n_features(), squares.columns()};
}

Matrix ClassMoments::scatter(Range classes, std::span<const std::size_t> features) const {
  const std::size_t size = features.size();
  Matrix sum(size, size);
  if (is_wide()) {
    const Matrix chosen = Residuals(*this, classes).columns(features);
    multiply_add(sum.view(), 1, chosen.view().transposed(), chosen.view(), Part::lower);
    return sum;
  }
  for (std::size_t k = classes.begin; k < std::min(classes.end, n_squares()); ++k) {
    const ConstMatrixView part = square(k);
    for (std::size_t i = 0; i < size; ++i) {
      const double* const from = &part(features[i], 0);
      if (features[i] == i) {
        add_scaled(1, from, sum.row(i), i + 1);
      } else {
        for (std::size_t j = 0; j <= i; ++j) sum(i, j) += from[features[j]];
      }
    }
  }
  return sum;
}

std::vector<double> ClassMoments::scatter_diagonal() const {
  if (!known_diagonal.empty()) return known_diagonal;
  if (is_wide()) return Residuals(*this).squares();
  std::vector<double> diagonal(n_features());
  for (std::size_t k = 0; k < n_squares(); ++k) {
    const ConstMatrixView part = square(k);
    for (std::size_t j = 0; j < n_features(); ++j) diagonal[j] += part(j, j);
  }
  return diagonal;
}

}  // namespace hanbetsu
