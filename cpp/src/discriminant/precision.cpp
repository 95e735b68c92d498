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

void Precision::make_low_rank(Residuals z) {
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
  const Scratch<double> along(residuals.rows() * count);
  residuals.times(columns, inverse_ridge, along.data());
  set_product(out, whitener.view(), {along.data(), residuals.rows(), count});
}

Matrix Precision::solve(ConstMatrixView rows) const {
  if (!is_low_rank()) return product(project(rows.transposed()).view().transposed(), whitener.view());
  Matrix along = Matrix::uninitialised(residuals.rows(), rows.rows);
  residuals.times(rows.transposed(), inverse_ridge, along.row(0));
  return solve(rows, along.view().transposed(), 1);
}

Matrix Precision::solve(ConstMatrixView rows, ConstMatrixView along, double factor) const {
  Matrix back(rows.rows, residuals.rows());
  multiply_add(back.view(), -factor, product(along, whitener.view().transposed()).view(), whitener.view());
  Matrix solved(rows);
  residuals.add_combinations(back.view(), solved);
  scale_columns(solved, inverse_ridge);
  return solved;
}

}  // namespace hanbetsu
