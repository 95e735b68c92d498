#include "discriminant/precision.hpp"

#include "runtime/dense.hpp"

namespace hanbetsu {
namespace {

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
  if (!is_low_rank()) return product(whitener.view(), columns);
  Matrix scaled = Matrix::uninitialised(columns.rows, columns.columns);
  for (std::size_t j = 0; j < columns.rows; ++j) {
    for (std::size_t i = 0; i < columns.columns; ++i) scaled(j, i) = columns(j, i) * inverse_ridge[j];
  }
  return product(whitener.view(), product(residuals, scaled.view()).view());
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
