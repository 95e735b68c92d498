#include "discriminant/scoring_tiles.hpp"

#include "runtime/panel.hpp"
#include "runtime/simd.hpp"

namespace hanbetsu {
namespace {

using V = Vec<double>;
constexpr std::size_t width = lanes<double>;

// Calls body(first row, vectors) for each panel's worth of rows.
template <class Body>
[[gnu::always_inline]] inline void for_each_panel(std::size_t rows, const Body& body) {
  for (std::size_t i = 0; i < rows; i += panel_columns) {
    const std::size_t left = divide_up(rows - i, width);
    with_constant<panel_vectors>(left < panel_vectors ? left : panel_vectors,
                                 [&](auto vectors) __attribute__((always_inline)) { body(i, vectors); });
  }
}

// Takes Forms forms at a time while they last, then half as many.
template <std::size_t Forms, std::size_t Vectors>
void add_linear_panel(const LinearBlock& block, std::size_t k, std::size_t i) {
  const std::size_t stride = block.out_stride;
  for (; k + Forms <= block.forms; k += Forms) {
    double* const out = block.out + k * stride + i;
    V sums[Forms][Vectors];
    unroll<Forms * Vectors>([&](auto n) {
      sums[n / Vectors][n % Vectors] = load(out + n / Vectors * stride + n % Vectors * width);
    });
    accumulate_products(sums, block.coefficients + k * block.coefficient_stride, block.coefficient_stride, 1,
                        block.x + i, block.x_stride, block.features);
    unroll<Forms * Vectors>([&](auto n) {
      store(out + n / Vectors * stride + n % Vectors * width, sums[n / Vectors][n % Vectors]);
    });
  }
  if constexpr (Forms > 1) add_linear_panel<Forms / 2, Vectors>(block, k, i);
}

void add_linear(const LinearBlock& block) {
  for_each_panel(block.rows, [&](std::size_t i, auto vectors) {
    add_linear_panel<panel_tile_rows, vectors>(block, 0, i);
  });
}

// Adds the squares of Rows whitened variables, from variable j on.
template <std::size_t Rows, std::size_t Vectors>
[[gnu::always_inline]] inline void add_squares(const QuadraticBlock& block, const double* panel,
                                               std::size_t j, double* squares) {
  V sums[Rows][Vectors];
  unroll<Rows * Vectors>(
      [&](auto n) { sums[n / Vectors][n % Vectors] = broadcast(-block.shift[j + n / Vectors]); });
  accumulate_products(sums, block.whitener + j * block.features, block.features, 1, panel, panel_columns,
                      j + Rows);
  unroll<Vectors>([&](auto v) {
    V total = load(squares + v * width);
    unroll<Rows>([&](auto r) { total = fma(sums[r][v], sums[r][v], total); });
    store(squares + v * width, total);
  });
}

// The ragged rows go to the top of the triangle, where they are short.
template <std::size_t Rows, std::size_t Vectors>
[[gnu::always_inline]] inline void add_ragged_squares(const QuadraticBlock& block, const double* panel,
                                                      double* squares) {
  if constexpr (Rows < panel_tile_rows) {
    if ((block.features & Rows) != 0)
      add_squares<Rows, Vectors>(block, panel, block.features % Rows, squares);
    add_ragged_squares<2 * Rows, Vectors>(block, panel, squares);
  }
}

template <std::size_t Vectors>
void quadratic_panel(const QuadraticBlock& block, std::size_t i) {
  const double* const panel = block.panels + i * block.features;
  double* const out = block.out + i;
  unroll<Vectors>([&](auto v) { store(out + v * width, V{}); });
  add_ragged_squares<1, Vectors>(block, panel, out);
  for (std::size_t j = block.features % panel_tile_rows; j < block.features; j += panel_tile_rows) {
    add_squares<panel_tile_rows, Vectors>(block, panel, j, out);
  }
  unroll<Vectors>(
      [&](auto v) { store(out + v * width, load(out + v * width) * block.factor + block.constant); });
}

void quadratic(const QuadraticBlock& block) {
  for_each_panel(block.rows, [&](std::size_t i, auto vectors) { quadratic_panel<vectors>(block, i); });
}

}  // namespace

template <>
const DiscriminantTiles& tiles_for<DiscriminantTiles, ThisIsa>() {
  static constexpr DiscriminantTiles table{add_linear, quadratic};
  return table;
}

}  // namespace hanbetsu
