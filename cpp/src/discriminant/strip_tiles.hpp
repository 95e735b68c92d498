// One class's rows in a strip of wide data. Their residuals are sqrt(w) ((x - anchor) - offset).
#pragma once

#include <cstddef>

namespace hanbetsu {

/// The first row is the anchor. Rows are read, and all results written, up to a whole vector.
struct NewStrip {
  const void* const* rows;
  bool single;  ///< Whether they are float32, which only keep_values takes.
  std::size_t count;
  std::size_t columns;
  const double* shares;  ///< Of the class's weight.
  const double* roots;   ///< Of the weights.
  double* anchor;
  double* offset;
  double* squares;  ///< The squares of the residuals are added to it.
};

/// Either float32 values, or the residuals themselves, which need none of the last three.
struct KeptStrip {
  const float* values;
  const double* residuals;
  std::size_t stride;
  std::size_t count;
  std::size_t columns;
  const double* roots;
  const double* anchor;
  const double* offset;
};

struct StripTiles {
  /// Both measure the rows. One then keeps their residuals; the other their values, which float32 must hold.
  void (*keep_residuals)(const NewStrip&, double* out, std::size_t stride);
  void (*keep_values)(const NewStrip&, float* out, std::size_t stride);
  /// Writes the residuals, with the same bits from either form.
  void (*read)(const KeptStrip&, double* out, std::size_t stride);
  /// Adds weights[i * step] times residual i to `sums`, and asks for the memory `ahead` values on.
  void (*add)(const KeptStrip&, const double* weights, std::size_t step, double* sums, std::size_t ahead);
};

}  // namespace hanbetsu
