// Operations on single float64 vectors of any length.
#pragma once

#include <cstddef>

#include "svm/row.hpp"

namespace hanbetsu::svm {

struct VectorTiles {
  double (*dot)(const double* a, const double* b, std::size_t size);
  /// sum += factor * x
  void (*add_scaled)(double factor, const double* x, double* sum, std::size_t size);
  /// (a, b) becomes (cosine a + sine b, cosine b - sine a).
  void (*rotate)(double cosine, double sine, double* a, double* b, std::size_t size);
  /// out[i] = rows[i] . vector
  void (*project_rows)(const Row<double>* rows, std::size_t count, const double* vector, double* out);
  /// sum += factors[i] * rows[i], for each i
  void (*add_rows)(const Row<double>* rows, std::size_t count, const double* factors, double* sum);
  /// Writes the values that are not zero with their positions, and returns their number. `kept` may be
  /// `values`.
  std::size_t (*compress)(const double* values, std::size_t size, double* kept, Index* positions);
};

}  // namespace hanbetsu::svm
