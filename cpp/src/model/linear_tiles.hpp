// Linear forms of a block of centred rows. Vectors run along the rows and each sum is taken in the order of
// the features, so a row's result does not depend on its neighbours.
#pragma once

#include <cstddef>

#include "runtime/lookahead.hpp"

namespace hanbetsu {

/// out[k * out_stride + i] += sum over j of coefficients[k * coefficient_stride + j] * x[j * x_stride + i].
/// Both strides of rows leave room for whole vectors.
struct LinearBlock {
  const double* coefficients;
  std::size_t coefficient_stride;
  const double* constants;  ///< If not null, the sums start from these and not from `out`.
  std::size_t forms;
  std::size_t features;
  const double* x;
  std::size_t x_stride;
  std::size_t rows;
  double* out;
  std::size_t out_stride;
};

/// The same sums, bit for bit, from `constants` on and straight from data that are not yet centred. This
/// saves a copy, which is most of the work when there are few forms.
struct DirectBlock {
  const double* coefficients;  ///< Row-major.
  const double* constants;
  std::size_t forms;
  std::size_t features;
  const double* centre;
  std::size_t rows;  ///< At least least_direct_rows.
  double* out;
  std::size_t out_stride;
};

inline constexpr std::size_t least_direct_rows = 16;
/// Their sums and a square of rows fit 16 registers.
inline constexpr std::size_t most_row_forms = 10;

/// For one element type. Both return whether every sum is finite.
struct DirectTiles {
  /// Needs a vector of features, and at most most_row_forms forms.
  bool (*by_rows)(const DirectBlock&, const void* first_row, std::size_t row_stride);
  /// Needs whole vectors of rows, and at most most_column_forms forms.
  bool (*by_columns)(const DirectBlock&, const void* const* columns);
};

struct LinearTiles {
  std::size_t lanes;
  std::size_t most_column_forms;
  void (*add_linear)(const LinearBlock&, Lookahead&);
  DirectTiles float64;
  DirectTiles float32;
};

}  // namespace hanbetsu
