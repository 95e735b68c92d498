// Operations on single float64 vectors of any length.
#pragma once

#include <cstddef>
#include <cstdint>

#include "svm/row.hpp"

namespace hanbetsu::svm {

/// For each value x of a row: sums += share x, squares += share x^2, and reach becomes at least |x|.
struct ColumnSums {
  double* sums;
  double* squares;
  double* reach;
};

struct VectorTiles {
  /// (a, b) becomes (cosine a + sine b, cosine b - sine a).
  void (*rotate)(double cosine, double sine, double* a, double* b, std::size_t size);
  /// out[i] = rows[i] . vector
  void (*project_rows)(const Row<double>* rows, std::size_t count, const double* vector, double* out);
  /// sum += factors[i] * rows[i], for each i
  void (*add_rows)(const Row<double>* rows, std::size_t count, const double* factors, double* sum);
  /// Row i's share is weights[i] / total.
  void (*add_moments)(const Row<double>* rows, std::size_t count, const double* weights, double total,
                      ColumnSums);
  void (*count_nonzeros)(const Row<double>& row, std::uint8_t* counts);
  /// Leaves each column's median in the middle of `count` lines.
  void (*select_middle)(double* lines, std::size_t count, std::size_t columns);
  /// Writes the values that are not zero with their positions, and returns their number. `kept` may be
  /// `values`.
  std::size_t (*compress)(const double* values, std::size_t size, double* kept, Index* positions);
  /// The same for a row whether it is stored dense or sparse, and on every instruction set.
  std::uint64_t (*hash)(const Row<double>& row);
};

}  // namespace hanbetsu::svm
