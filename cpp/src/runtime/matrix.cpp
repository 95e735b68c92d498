#include "runtime/matrix.hpp"

#include <algorithm>

#include "runtime/parallel.hpp"

namespace hanbetsu {
namespace {

// New memory is slow to touch. A large matrix is filled in pieces of this size, which threads share and
// between which the call can be interrupted.
constexpr std::size_t piece_cells = 1 << 19;
constexpr double work_per_cell = 4;

}  // namespace

Matrix::Matrix(std::size_t rows, std::size_t columns) : Matrix(uninitialised(rows, columns)) {
  parallel_blocks(cells_.size(), piece_cells, work_per_cell,
                  [&](Range piece) { std::fill_n(&cells_[piece.begin], piece.size(), 0.0); });
}

Matrix::Matrix(ConstMatrixView source) : Matrix(uninitialised(source.rows, source.columns)) {
  if (columns_ == 0) return;
  parallel_blocks(rows_, divide_up(piece_cells, columns_), work_per_cell * static_cast<double>(columns_),
                  [&](Range piece) {
                    for (std::size_t i = piece.begin; i < piece.end; ++i) {
                      if (source.column_stride == 1) {
                        std::copy_n(&source(i, 0), columns_, row(i));
                      } else {
                        for (std::size_t j = 0; j < columns_; ++j) (*this)(i, j) = source(i, j);
                      }
                    }
                  });
}

}  // namespace hanbetsu
