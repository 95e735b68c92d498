#include "runtime/dense_tiles.hpp"

#include "runtime/panel.hpp"
#include "runtime/simd.hpp"

namespace hanbetsu {
namespace {

using V = Vec<double>;
constexpr std::size_t width = lanes<double>;

constexpr std::size_t least(std::size_t a, std::size_t b) { return a < b ? a : b; }

// One vector's worth of columns, of which `count` exist.
[[gnu::flatten]] void pack_strip(TileSource source, std::size_t depth, std::size_t count,
                                 const double* scales, double* out) {
  std::size_t k = 0;
  if (count == width && source.row_stride == 1) {
    for (; k + width <= depth; k += width) {
      V square[width];
      unroll<width>(
          [&](auto s) { square[s] = load(source.data + s * source.column_stride + k) * load(scales + k); });
      transpose(square);
      unroll<width>([&](auto s) { store(out + (k + s) * panel_columns, square[s]); });
    }
  }
  for (; k < depth; ++k) {
    store(out + k * panel_columns, V{});
    for (std::size_t j = 0; j < count; ++j) {
      out[k * panel_columns + j] = source.data[k * source.row_stride + j * source.column_stride] * scales[k];
    }
  }
}

void pack(TileSource source, std::size_t depth, std::size_t columns, const double* scales, double* panels) {
  const std::size_t whole = source.column_stride == 1 ? columns / width * width : 0;
  for (std::size_t k = 0; k < depth; ++k) {
    const double* const row = source.data + k * source.row_stride;
    for (std::size_t j = 0; j < whole; j += panel_columns) {
      unroll<panel_vectors>([&](auto v) {
        if (j + v * width < whole)
          store(panels + j * depth + k * panel_columns + v * width, load(row + j + v * width) * scales[k]);
      });
    }
  }
  for (std::size_t j = whole; j < columns; j += width) {
    const std::size_t within = j % panel_columns;
    pack_strip({source.data + j * source.column_stride, source.row_stride, source.column_stride}, depth,
               least(width, columns - j), scales, panels + (j - within) * depth + within);
  }
}

template <std::size_t Rows, std::size_t Vectors>
[[gnu::noinline]] void multiply_tile(const PanelProduct& job, std::size_t i, std::size_t j,
                                     Lookahead& ahead) {
  double* const c = job.c + i * job.c_row_stride + j * job.c_column_stride;
  const std::size_t stride = job.c_row_stride;
  unroll<Rows>([&](auto r) {
    prefetch(c + r * stride);
    prefetch(c + r * stride + Vectors * width - 1);
  });
  const double* const a = job.a.data + i * job.a.row_stride;
  const double* const b = job.b + j * job.depth;
  V sums[Rows][Vectors];
  unroll<Vectors>([&](auto v) {
    const V first = load(b + v * width) * job.form.first_sign;
    unroll<Rows>([&](auto r) { sums[r][v] = a[r * job.a.row_stride] * first; });
  });
  accumulate_products(sums, a + job.a.column_stride, job.a.row_stride, job.a.column_stride, b + panel_columns,
                      panel_columns, job.depth - 1, ahead.take(job.depth, Rows * Vectors * width));
  if (job.c_column_stride == 1 && j + Vectors * width <= job.columns) {
    unroll<Rows * Vectors>([&](auto n) {
      double* const cell = c + n / Vectors * stride + n % Vectors * width;
      store(cell, load(cell) + sums[n / Vectors][n % Vectors]);
    });
    return;
  }
  double edge[Rows][Vectors * width];
  unroll<Rows * Vectors>(
      [&](auto n) { store(edge[n / Vectors] + n % Vectors * width, sums[n / Vectors][n % Vectors]); });
  const std::size_t count = least(Vectors * width, job.columns - j);
#pragma GCC unroll 1
  for (std::size_t r = 0; r < Rows; ++r) {
#pragma GCC unroll 1
    for (std::size_t s = 0; s < count; ++s) c[r * stride + s * job.c_column_stride] += edge[r][s];
  }
}

// Takes tiles of Rows rows while they fit, then halves the height.
template <std::size_t Rows>
void multiply_panel(const PanelProduct& job, std::size_t i, std::size_t j, Lookahead& ahead) {
  for (; i + Rows <= job.rows; i += Rows) {
    const std::size_t reach = i + Rows - 1 + job.reach;
    const std::size_t end =
        least(job.columns, has_square_tiles && job.form.below_blocks ? (reach - 1) / width * width : reach);
    if (end <= j) continue;
    with_constant<panel_vectors>(least(panel_vectors, divide_up(end - j, width)),
                                 [&](auto vectors) { multiply_tile<Rows, vectors>(job, i, j, ahead); });
  }
  if constexpr (Rows > 1) multiply_panel<Rows / 2>(job, i, j, ahead);
}

void multiply(const PanelProduct& job, Lookahead& ahead) {
  for (std::size_t j = 0; j < job.columns; j += panel_columns)
    multiply_panel<panel_tile_rows>(job, 0, j, ahead);
}

double dot(const double* a, const double* b, std::size_t size) {
  constexpr std::size_t chains = 4;  // Hides the latency of an addition.
  V sums[chains] = {};
  std::size_t k = 0;
  for (; k + chains * width <= size; k += chains * width) {
    unroll<chains>([&](auto s) { sums[s] = fma(load(a + k + s * width), load(b + k + s * width), sums[s]); });
  }
  for (; k + width <= size; k += width) sums[0] = fma(load(a + k), load(b + k), sums[0]);
  double sum = sum_of((sums[0] + sums[1]) + (sums[2] + sums[3]));
  for (std::size_t left = size % width; left > 0; --left, ++k) sum += a[k] * b[k];
  return sum;
}

void add_scaled(double factor, const double* x, double* sum, std::size_t size) {
  std::size_t i = 0;
  for (; i + width <= size; i += width) store(sum + i, fma(broadcast(factor), load(x + i), load(sum + i)));
  for (std::size_t k = 0; k < size % width; ++k) sum[i + k] += factor * x[i + k];
}

void fill(double* out, std::size_t size, double value) {
  for (std::size_t i = 0; i < size; ++i) out[i] = value;
}

}  // namespace

template <>
const DenseTiles& tiles_for<DenseTiles, ThisIsa>() {
  static constexpr DenseTiles table{panel_columns, pack, multiply, dot, add_scaled, fill};
  return table;
}

}  // namespace hanbetsu
