#include "discriminant/quadratic_tiles.hpp"

#include "runtime/panel.hpp"
#include "runtime/simd.hpp"

namespace hanbetsu {
namespace {

using V = Vec<double>;
constexpr std::size_t width = lanes<double>;

// Adds the squares of Rows whitened variables, from variable j on.
template <std::size_t Rows, std::size_t Vectors, class EachStep>
[[gnu::always_inline]] inline void add_squares(const QuadraticBlock& block, const double* panel,
                                               std::size_t j, double* squares, EachStep each_step) {
  V sums[Rows][Vectors];
  unroll<Rows * Vectors>(
      [&](auto n) { sums[n / Vectors][n % Vectors] = broadcast(-block.shift[j + n / Vectors]); });
  accumulate_products(sums, block.whitener + j * block.features, block.features, 1, panel, panel_columns,
                      j + Rows, each_step);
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
      add_squares<Rows, Vectors>(block, panel, block.features % Rows, squares, Idle{});
    add_ragged_squares<2 * Rows, Vectors>(block, panel, squares);
  }
}

template <std::size_t Vectors>
void quadratic_panel(const QuadraticBlock& block, std::size_t i, Lookahead& ahead) {
  const double* const panel = block.panels + i * block.features;
  double* const out = block.out + i;
  unroll<Vectors>([&](auto v) { store(out + v * width, V{}); });
  add_ragged_squares<1, Vectors>(block, panel, out);
  for (std::size_t j = block.features % panel_tile_rows; j < block.features; j += panel_tile_rows) {
    add_squares<panel_tile_rows, Vectors>(block, panel, j, out,
                                          ahead.take(j + panel_tile_rows, panel_tile_rows * Vectors * width));
  }
  unroll<Vectors>(
      [&](auto v) { store(out + v * width, load(out + v * width) * block.factor + block.constant); });
}

// For a lone row, vectors run along the whitened variables instead, and take the same steps. So many vectors
// from variable j on advance together while they last, then fewer.
template <std::size_t Vectors>
[[gnu::flatten]] double add_lone_squares(const QuadraticBlock& block, std::size_t j, double total) {
  const std::size_t ragged = block.features % width;
  for (; j + Vectors * width <= block.features; j += Vectors * width) {
    V sums[Vectors];
    const auto add = [&](std::size_t v, std::size_t first, std::size_t count) {
      V square[width];
      unroll<width>(
          [&](auto s) { square[s] = load(block.whitener + (j + v * width + s) * block.features + first); });
      transpose(square);
      unroll<width>([&](auto s) {
        if (s < count)
          sums[v] = fma(square[s], broadcast(block.panels[(first + s) * panel_columns]), sums[v]);
      });
    };
    unroll<Vectors>([&](auto v) {
      sums[v] = -load(block.shift + j + v * width);
      if (ragged > 0) add(v, 0, ragged);
    });
    for (std::size_t first = ragged; first < j + Vectors * width; first += width) {
      unroll<Vectors>([&](auto v) {
        if (first <= j + v * width) add(v, first, width);
      });
    }
    V totals = broadcast(total);
    unroll<Vectors * width>([&](auto n) {
      const V value = broadcast(sums[n / width][n % width]);
      totals = fma(value, value, totals);
    });
    total = totals[0];
  }
  if constexpr (Vectors > 1) return add_lone_squares<Vectors / 2>(block, j, total);
  return total;
}

void quadratic(const QuadraticBlock& block, Lookahead& ahead) {
  if (block.rows == 1 && block.features >= 2 * panel_tile_rows) {
    store(block.out, V{});
    add_ragged_squares<1, 1>(block, block.panels, block.out);
    const double total = add_lone_squares<4>(block, block.features % panel_tile_rows, block.out[0]);
    store(block.out, broadcast(total * block.factor + block.constant));
    return;
  }
  for_each_panel(block.rows, [&](std::size_t i, auto vectors) { quadratic_panel<vectors>(block, i, ahead); });
}

}  // namespace

template <>
const QuadraticTiles& tiles_for<QuadraticTiles, ThisIsa>() {
  static constexpr QuadraticTiles table{quadratic};
  return table;
}

}  // namespace hanbetsu
