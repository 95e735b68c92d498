// Matrix products over packed panels.
//
// A matrix of `depth` rows is packed as panels of panel_columns columns. Each panel is row-major and follows
// the one before; the last is padded to a whole vector.
#pragma once

#include <cstddef>

#include "runtime/lookahead.hpp"
#include "runtime/range.hpp"

namespace hanbetsu {

/// Two panels of this depth share the first-level cache, and a tile's sums outweigh the cost of storing them.
inline constexpr std::size_t panel_depth = 128;

/// Cell (i, j) is data[i * row_stride + j * column_stride].
struct TileSource {
  const double* data;
  std::size_t row_stride;
  std::size_t column_stride;
};

struct ProductForm {
  double first_sign = 1;      ///< Of the first term of each sum.
  bool below_blocks = false;  ///< Leaves out the diagonal's blocks, if the tiles are square (see panel.hpp).
};

/// c += a * b, with b packed. Row i needs only its first i + reach columns.
struct PanelProduct {
  double* c;
  std::size_t c_row_stride;
  std::size_t c_column_stride;
  std::size_t rows;
  std::size_t columns;
  std::size_t depth;
  std::size_t reach;
  TileSource a;
  const double* b;
  ProductForm form = {};
};

struct DenseTiles {
  std::size_t panel_columns;
  /// Row k is multiplied by scales[k].
  void (*pack)(TileSource source, std::size_t depth, std::size_t columns, const double* scales,
               double* panels);
  void (*multiply)(const PanelProduct&, Lookahead&);
  double (*dot)(const double* a, const double* b, std::size_t size);
  void (*add_scaled)(double factor, const double* x, double* sum, std::size_t size);
  void (*fill)(double* out, std::size_t size, double value);
};

}  // namespace hanbetsu
