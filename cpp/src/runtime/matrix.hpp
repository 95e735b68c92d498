// Strided views of float64 matrices, and a row-major matrix that owns its numbers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>

#include "runtime/memory.hpp"
#include "runtime/range.hpp"

namespace hanbetsu {

template <class T>
struct StridedView {
  T* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t row_stride = columns;
  std::size_t column_stride = 1;

  T& operator()(std::size_t i, std::size_t j) const { return data[i * row_stride + j * column_stride]; }

  [[nodiscard]] StridedView transposed() const { return {data, columns, rows, column_stride, row_stride}; }

  [[nodiscard]] StridedView block(Range down, Range across) const {
    return {data + down.begin * row_stride + across.begin * column_stride, down.size(), across.size(),
            row_stride, column_stride};
  }

  [[nodiscard]] StridedView row_block(Range down) const { return block(down, {0, columns}); }

  operator StridedView<const double>() const
    requires(!std::is_const_v<T>)
  {
    return {data, rows, columns, row_stride, column_stride};
  }
};

using MatrixView = StridedView<double>;
using ConstMatrixView = StridedView<const double>;

class Matrix {
 public:
  Matrix() = default;
  /// Zeros.
  Matrix(std::size_t rows, std::size_t columns);
  explicit Matrix(ConstMatrixView source);

  static Matrix uninitialised(std::size_t rows, std::size_t columns) {
    Matrix matrix;
    matrix.rows_ = rows;
    matrix.columns_ = columns;
    matrix.cells_ = Buffer<double>(rows * columns);
    return matrix;
  }

  [[nodiscard]] Matrix copy() const { return Matrix(view()); }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  double* row(std::size_t i) { return cells_.data() + i * columns_; }
  [[nodiscard]] const double* row(std::size_t i) const { return cells_.data() + i * columns_; }
  double& operator()(std::size_t i, std::size_t j) { return row(i)[j]; }
  const double& operator()(std::size_t i, std::size_t j) const { return row(i)[j]; }
  std::span<double> cells() { return {cells_.data(), cells_.size()}; }
  [[nodiscard]] std::span<const double> cells() const { return {cells_.data(), cells_.size()}; }
  MatrixView view() { return {cells_.data(), rows_, columns_}; }
  [[nodiscard]] ConstMatrixView view() const { return {cells_.data(), rows_, columns_}; }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  Buffer<double> cells_;
};

}  // namespace hanbetsu
