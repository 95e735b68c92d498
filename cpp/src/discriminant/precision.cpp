#include "discriminant/precision.hpp"

#include <algorithm>

#include "runtime/dense.hpp"
#include "runtime/parallel.hpp"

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

// Two classes need one solution. Its two passes over Z are bound by memory, and go fastest in long runs.
Matrix solve_one(const Precision& precision, ConstMatrixView row) {
  constexpr std::size_t strip_features = 2048;
  constexpr double work_per_cell = 8;
  const ConstMatrixView z = precision.residuals;
  Matrix scaled(row);
  scale_columns(scaled, precision.inverse_ridge);
  Matrix along(z.rows, 1);
  parallel_for(z.rows, work_per_cell * static_cast<double>(z.rows * z.columns),
               [&](std::size_t i) { along(i, 0) = dot(&z(i, 0), scaled.row(0), z.columns); });
  const Matrix back = product(product(precision.whitener.view(), along.view()).view().transposed(),
                              precision.whitener.view());
  Matrix solved(row);
  parallel_blocks(z.columns, strip_features, work_per_cell * static_cast<double>(z.rows), [&](Range strip) {
    for (std::size_t i = 0; i < z.rows; ++i)
      add_scaled(-back(0, i), &z(i, strip.begin), &solved(0, strip.begin), strip.size());
  });
  scale_columns(solved, precision.inverse_ridge);
  return solved;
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
  if (is_low_rank() && rows.rows == 1) return solve_one(*this, rows);
  Matrix back = product(project(rows.transposed()).view().transposed(), whitener.view());
  if (!is_low_rank()) return back;
  Matrix solved(rows);
  multiply_add(solved.view(), -1, back.view(), residuals);
  scale_columns(solved, inverse_ridge);
  return solved;
}

}  // namespace hanbetsu
