// One linear form, as two classes need. With vectors along the features, a row needs no transposing.
//
// The features are cut into vectors, of which the last is moved back to end with the row. Each lane sums its
// own features in order, and the lanes are added in pairs. Rows and columns give the same bits.
#pragma once

#include <cstddef>

namespace hanbetsu {

/// constant + coefficients . (x - centre), for at least one vector of features.
struct DotForm {
  const double* coefficients;
  const double* centre;
  double constant;
  std::size_t features;
};

/// Columns read side by side: few enough for their addresses to stay in registers.
inline constexpr std::size_t dot_group = 4;
inline constexpr std::size_t dot_partial_sums = 3;

/// Whole vectors of rows.
struct DotColumns {
  const void* const* starts;  ///< Of each feature.
  const bool* in_place;       ///< Otherwise it must be copied.
  std::size_t rows;
  double* room;  ///< For dot_partial_sums + dot_group numbers a row.
  const void* source;
  void (*copy)(const void* source, std::size_t feature, double* out);
};

/// For one element type. Both return whether every result is finite.
struct DotReaders {
  bool (*by_rows)(const DotForm&, const void* first_row, std::size_t stride, std::size_t rows, double* out);
  bool (*by_columns)(const DotForm&, const DotColumns&, double* out);
};

struct DotTiles {
  DotReaders float64;
  DotReaders float32;
};

}  // namespace hanbetsu
