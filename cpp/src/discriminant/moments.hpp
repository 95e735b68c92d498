// The mergeable summary that every discriminant is a function of.
//
// Class k has weight W_k, mean m_k and scatter S_k = sum of w (x - m_k)(x - m_k)' over its rows.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "discriminant/strips.hpp"
#include "hanbetsu/data.hpp"
#include "runtime/matrix.hpp"

namespace hanbetsu {

struct ClassMoments {
  /// No rows yet, and no room for the scatter.
  ClassMoments(std::size_t classes, std::size_t features, bool by_class);

  std::size_t rows = 0;  ///< That have weight; 0 also for published statistics.
  std::vector<double> weights;
  /// A mean is an anchor, which is one of the class's rows, plus an offset. So it keeps its digits beside a
  /// large origin, and a constant column has a scatter of exactly 0.
  Matrix anchors;
  Matrix offsets;
  /// Whether each class's scatter is kept, or only their sum.
  bool per_class;

  // The scatter takes one of two forms. Tall data: lower triangles of padded squares, one above the other.
  Matrix squares;
  // Wide data: S_k = Z'Z, where Z is rows starts[k] to starts[k + 1] of the residuals.
  // The strips hold either the residuals, or in half the room the float32 values that they are made from.
  Strips strips;
  std::vector<double> roots;  ///< Of the rows' weights, for those values.
  std::vector<std::size_t> starts;
  std::vector<double> known_diagonal;  ///< Of the scatter of all classes, if it came with the residuals.

  [[nodiscard]] std::size_t n_classes() const { return weights.size(); }
  [[nodiscard]] std::size_t n_features() const { return anchors.columns(); }
  [[nodiscard]] std::size_t n_squares() const { return per_class ? n_classes() : 1; }
  [[nodiscard]] bool is_wide() const { return !starts.empty(); }
  [[nodiscard]] double total_weight() const;
  /// The number of classes that have weight.
  [[nodiscard]] std::size_t n_present() const;
  [[nodiscard]] std::vector<double> shares() const;
  [[nodiscard]] Range residual_rows(Range classes) const {
    return {starts[classes.begin], starts[classes.end]};
  }

  /// Makes room for the tall form, as zeros.
  void allocate_squares();
  MatrixView square(std::size_t index);
  [[nodiscard]] ConstMatrixView square(std::size_t index) const;

  /// The lower triangle of the scatter among `features`, in rising order, summed over one class or over all.
  [[nodiscard]] Matrix scatter(Range classes, std::span<const std::size_t> features) const;
  /// The diagonal of the scatter of all classes.
  [[nodiscard]] std::vector<double> scatter_diagonal() const;
};

/// Whether the wide form is the better one for this shape.
bool is_wide_shape(std::size_t rows, std::size_t features);

/// LDA needs each class's scatter only for Box's M, and keeps them while that is cheap.
bool keeps_class_scatter(bool quadratic, std::size_t classes, std::size_t features);

/// Refuses `count` square matrices that would be too large to work with.
void check_square_room(std::size_t count, std::size_t size);

/// One pass over a data set that has been checked. It may have no rows.
ClassMoments accumulate(const Dataset& data, bool per_class);

/// Adds the rows of `other` to `sum`, which is tall and keeps no more than `other` does.
void absorb(ClassMoments& sum, const ClassMoments& other);

ClassMoments merge(const ClassMoments& first, const ClassMoments& second);

/// Class k becomes class positions[k] of `classes`.
ClassMoments renumber(const ClassMoments& moments, std::span<const std::size_t> positions,
                      std::size_t classes);

}  // namespace hanbetsu
