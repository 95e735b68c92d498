#include "discriminant/precision.hpp"

#include <algorithm>

#include "runtime/dense.hpp"

namespace hanbetsu {
namespace {

void set_product(double* out, ConstMatrixView a, ConstMatrixView b) {
  std::fill_n(out, a.rows * b.columns, 0.0);
  multiply_add({out, a.rows, b.columns}, 1, a, b);
}

void scale_columns(Matrix& matrix, std::span<const double> factors) {
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    double* const row = matrix.row(i);
    for (std::size_t j = 0; j < matrix.columns(); ++j) row[j] *= factors[j];
  }
}

}  // namespace

void Precision::make_low_rank(ConstMatrixView z) {
  residuals = z;
  inverse_ridge = ridge;
  for (double& value : inverse_ridge) value = value > 0 ? 1 / value : 0;
}

Matrix Precision::project(ConstMatrixView columns) const {
  Matrix projected = Matrix::uninitialised(whitener.rows(), columns.columns);
  project(columns, projected.row(0));
  return projected;
}

void Precision::project(ConstMatrixView columns, double* out) const {
  const std::size_t count = columns.columns;
  if (!is_low_rank()) {
    set_product(out, whitener.view(), columns);
    return;
  }
  const Scratch<double> scaled(columns.rows * count);
  for (std::size_t j = 0; j < columns.rows; ++j) {
    for (std::size_t i = 0; i < count; ++i) scaled[j * count + i] = columns(j, i) * inverse_ridge[j];
  }
  const Scratch<double> along(residuals.rows * count);
  set_product(along.data(), residuals, {scaled.data(), columns.rows, count});
  set_product(out, whitener.view(), {along.data(), residuals.rows, count});
}

Matrix Precision::solve(ConstMatrixView rows) const {
  Matrix back = product(project(rows.transposed()).view().transposed(), whitener.view());
  if (!is_low_rank()) return back;
  Matrix solved(rows);
  multiply_add(solved.view(), -1, back.view(), residuals);
  scale_columns(solved, inverse_ridge);
  return solved;
}

}  // namespace hanbetsu
