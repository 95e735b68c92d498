// The matrix Z of wide data, with a row sqrt(w) (x - mean) for each row of some classes, and its products.
//
// No result depends on how Z is stored, or on the number of threads.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "discriminant/moments.hpp"

namespace hanbetsu {

/// A view of wide moments, which must outlive it.
class Residuals {
 public:
  Residuals() = default;
  Residuals(const ClassMoments& moments, Range classes)
      : moments_(&moments), rows_(moments.residual_rows(classes)) {}
  explicit Residuals(const ClassMoments& moments) : Residuals(moments, {0, moments.n_classes()}) {}

  [[nodiscard]] std::size_t rows() const { return rows_.size(); }
  [[nodiscard]] Residuals row_block(Range some) const;

  /// Writes one strip of Z.
  void read(std::size_t strip, MatrixView out) const;
  /// All of Z.
  [[nodiscard]] Matrix dense() const;
  /// Some of its columns, in rising order.
  [[nodiscard]] Matrix columns(std::span<const std::size_t> features) const;

  /// Z diag(scales) columns, into row-major `out`, with no allocation but Scratch. No scales means all 1. A
  /// column's result does not depend on the others.
  void times(ConstMatrixView columns, std::span<const double> scales, double* out) const;
  [[nodiscard]] Matrix times(ConstMatrixView columns) const;
  /// sums += weights Z.
  void add_combinations(ConstMatrixView weights, Matrix& sums) const;
  /// The diagonal of Z'Z.
  [[nodiscard]] std::vector<double> squares() const;
  /// The lower triangle of Y diag(weights) Y', padded to whole vectors, where Y is Z with the rows of `more`
  /// below it. The weights must not be negative.
  [[nodiscard]] Matrix gram(std::span<const double> weights, ConstMatrixView more = {}) const;

 private:
  template <class Body>
  void for_each_class(std::size_t strip, const Body& body) const;
  /// One strip: in place if it is stored so, otherwise in `room`.
  ConstMatrixView view(std::size_t strip, double* room) const;
  [[nodiscard]] std::span<const std::byte> memory_of(std::size_t strip) const;
  void add_gram(std::span<const double> weights, ConstMatrixView more, Range own, MatrixView sum) const;
  [[nodiscard]] const Strips& strips() const { return moments_->strips; }
  [[nodiscard]] double cells() const { return static_cast<double>(rows() * moments_->n_features()); }

  const ClassMoments* moments_ = nullptr;
  Range rows_;
};

}  // namespace hanbetsu
