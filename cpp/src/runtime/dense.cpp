// Products are cut into blocks of the result, one task each. The triangular routines halve their problem
// until it is small, so that nearly all of their work is products.
#include "runtime/dense.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "runtime/dense_tiles.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/parallel.hpp"

namespace hanbetsu {
namespace {

// Whole tiles of every instruction set. Both operands of a block, panel_depth deep, fit the second-level
// cache.
constexpr std::size_t block_size = 144;
// A small result of a long sum has few blocks to share out, so the sum is cut up as well.
constexpr std::size_t small_result_cells = std::size_t{1} << 17;
constexpr std::size_t least_part_depth = 16 * panel_depth;
constexpr std::size_t most_depth_parts = 16;
// Callers of add_packed_gram run side by side. From this size up, one call is worth sharing as well.
constexpr std::size_t threaded_gram_size = 256;
// Triangles up to this size are not worth packing.
constexpr std::size_t leaf_size = 12;
// The steps of a triangular solution are too small to share, but its columns are independent.
constexpr std::size_t least_shared_columns = 96;

TileSource source_of(ConstMatrixView view) { return {view.data, view.row_stride, view.column_stride}; }

void multiply_block(MatrixView c, double scale, ConstMatrixView a, ConstMatrixView b, std::size_t reach) {
  const auto& dense = tiles<DenseTiles>();
  const Scratch<double> panels(std::min(panel_depth, a.columns) * round_up(c.columns, dense.panel_columns));
  Lookahead none;
  std::array<double, panel_depth> scales;
  std::fill_n(scales.begin(), std::min(panel_depth, a.columns), scale);
  for (std::size_t k = 0; k < a.columns; k += panel_depth) {
    const Range depth{k, std::min(a.columns, k + panel_depth)};
    if (depth.end % least_part_depth == 0) check_interrupt();
    dense.pack(source_of(b.row_block(depth)), depth.size(), c.columns, scales.data(), panels.data());
    dense.multiply({c.data, c.row_stride, c.column_stride, c.rows, c.columns, depth.size(), reach,
                    source_of(a.block({0, a.rows}, depth)), panels.data()},
                   none);
  }
}

// Thin products are bound by reading, which costs about as much as a few rows' arithmetic.
double work_of(MatrixView c, std::size_t depth) {
  return 2.0 * static_cast<double>(c.rows + 4) * static_cast<double>(c.columns + 4) *
         static_cast<double>(depth);
}

void multiply_blocks(MatrixView c, double scale, ConstMatrixView a, ConstMatrixView b, Part part) {
  // A few rows are bound by reading b, which goes faster in long runs.
  const std::size_t width = c.rows <= max_lanes<double> && part == Part::whole ? 4 * block_size : block_size;
  const std::size_t across = divide_up(c.columns, width);
  parallel_for(divide_up(c.rows, block_size) * across, work_of(c, a.columns), [&](std::size_t task) {
    const std::size_t i = task / across * block_size;
    const std::size_t j = task % across * width;
    if (part == Part::lower && j > i) return;
    const Range rows{i, std::min(c.rows, i + block_size)};
    const Range columns{j, std::min(c.columns, j + width)};
    multiply_block(c.block(rows, columns), scale, a.row_block(rows), b.block({0, b.rows}, columns),
                   part == Part::lower && i == j ? 1 : width);
  });
}

struct Halves {
  Range first;
  Range second;
};

Halves halves_of(std::size_t size) {
  const std::size_t middle = round_up(size / 2, max_lanes<double>);
  return {{0, middle}, {middle, size}};
}

void copy(ConstMatrixView from, MatrixView to) {
  for (std::size_t i = 0; i < from.rows; ++i) {
    for (std::size_t j = 0; j < from.columns; ++j) to(i, j) = from(i, j);
  }
}

void clear(MatrixView matrix) {
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    for (std::size_t j = 0; j < matrix.columns; ++j) matrix(i, j) = 0;
  }
}

// Solves for row i of b, given the rows in `known`.
void substitute(ConstMatrixView triangle, MatrixView b, std::size_t i, Range known) {
  for (std::size_t k = known.begin; k < known.end; ++k) {
    const double factor = triangle(i, k);
    for (std::size_t j = 0; j < b.columns; ++j) b(i, j) -= factor * b(k, j);
  }
  const double reciprocal = 1 / triangle(i, i);
  for (std::size_t j = 0; j < b.columns; ++j) b(i, j) *= reciprocal;
}

void solve_columns(ConstMatrixView lower, MatrixView b) {
  if (b.rows <= leaf_size) {
    for (std::size_t i = 0; i < b.rows; ++i) substitute(lower, b, i, {0, i});
    return;
  }
  const auto [first, second] = halves_of(b.rows);
  solve_columns(lower.block(first, first), b.row_block(first));
  multiply_add(b.row_block(second), -1, lower.block(second, first), b.row_block(first));
  solve_columns(lower.block(second, second), b.row_block(second));
}

std::size_t factor_leaf(MatrixView a, std::span<const double> floors) {
  std::size_t skipped = 0;
  for (std::size_t j = 0; j < a.rows; ++j) {
    const bool usable = a(j, j) > (floors.empty() ? 0 : floors[j]);
    skipped += usable ? 0 : 1;
    a(j, j) = usable ? std::sqrt(a(j, j)) : std::numeric_limits<double>::infinity();
    const double reciprocal = 1 / a(j, j);
    for (std::size_t i = j + 1; i < a.rows; ++i) {
      const double factor = a(i, j) *= reciprocal;
      a(j, i) = 0;
      for (std::size_t k = j + 1; k <= i; ++k) a(i, k) -= factor * a(k, j);
    }
  }
  return skipped;
}

void invert_leaf(MatrixView lower) {
  for (std::size_t i = 0; i < lower.rows; ++i) {
    const double reciprocal = 1 / lower(i, i);
    for (std::size_t j = 0; j < i; ++j) {
      double sum = 0;
      for (std::size_t k = j; k < i; ++k) sum += lower(i, k) * lower(k, j);
      lower(i, j) = -sum * reciprocal;
    }
    lower(i, i) = reciprocal;
  }
}

}  // namespace

void multiply_add(MatrixView c, double scale, ConstMatrixView a, ConstMatrixView b, Part part) {
  const std::size_t cells = c.rows * c.columns;
  const std::size_t parts = std::min(most_depth_parts, a.columns / least_part_depth);
  if (parts < 2 || cells > small_result_cells) {
    multiply_blocks(c, scale, a, b, part);
    return;
  }
  const Scratch<double> sums(parts * cells);
  parallel_for(parts, work_of(c, a.columns), [&](std::size_t task) {
    const Range depth{a.columns * task / parts, a.columns * (task + 1) / parts};
    std::fill_n(&sums[task * cells], cells, 0.0);
    multiply_blocks({&sums[task * cells], c.rows, c.columns}, scale, a.block({0, a.rows}, depth),
                    b.row_block(depth), part);
  });
  for (std::size_t i = 0; i < parts * c.rows; ++i) {
    const std::size_t row = i % c.rows;
    for (std::size_t j = 0; j < c.columns; ++j) c(row, j) += sums[i * c.columns + j];
  }
}

void add_packed_gram(double* c, std::size_t stride, std::size_t size, const double* panels, std::size_t depth,
                     Lookahead& ahead, ProductForm form) {
  const auto& dense = tiles<DenseTiles>();
  const std::size_t step = dense.panel_columns;
  const std::size_t count = divide_up(size, step);
  const auto band = [&](std::size_t task) -> PanelProduct {
    const std::size_t i = (count - 1 - task) * step;  // The longest first.
    const std::size_t columns = std::min(i + step, round_up(size, max_lanes<double>));
    return {c + i * stride, stride, 1,     std::min(step, size - i),
            columns,        depth,  i + 1, {panels + i * depth, 1, step},
            panels,         form};
  };
  if (size < threaded_gram_size) {
    for (std::size_t task = 0; task < count; ++task) dense.multiply(band(task), ahead);
    return;
  }
  parallel_for(count, static_cast<double>(size * size * depth), [&](std::size_t task) {
    Lookahead own = ahead;
    own.skip((gram_products(size) - gram_products(std::min(size, (count - task) * step))) * depth);
    dense.multiply(band(task), own);
  });
  ahead.skip(gram_products(size) * depth);
}

Matrix product(ConstMatrixView a, ConstMatrixView b) {
  Matrix c(a.rows, b.columns);
  multiply_add(c.view(), 1, a, b);
  return c;
}

double dot(const double* a, const double* b, std::size_t size) { return tiles<DenseTiles>().dot(a, b, size); }

void add_scaled(double factor, const double* x, double* sum, std::size_t size) {
  tiles<DenseTiles>().add_scaled(factor, x, sum, size);
}

std::size_t cholesky(MatrixView a, std::span<const double> floors) {
  if (a.rows <= leaf_size) return factor_leaf(a, floors);
  const auto [first, second] = halves_of(a.rows);
  const std::size_t skipped = cholesky(a.block(first, first), floors);
  // The block above the diagonal is free, and holds the transpose of the one below while it is solved for.
  const MatrixView above = a.block(first, second);
  const MatrixView below = a.block(second, first);
  copy(below.transposed(), above);
  solve_lower(a.block(first, first), above);
  copy(above.transposed(), below);
  multiply_add(a.block(second, second), -1, below, above, Part::lower);
  clear(above);
  return skipped + cholesky(a.block(second, second), floors.empty() ? floors : floors.subspan(second.begin));
}

void solve_lower(ConstMatrixView lower, MatrixView b) {
  if (b.columns < least_shared_columns) {
    solve_columns(lower, b);
    return;
  }
  const Halves halves = halves_of(b.columns);
  parallel_for(2, static_cast<double>(b.rows * (b.rows + 100) * b.columns), [&](std::size_t half) {
    solve_columns(lower, b.block({0, b.rows}, half == 0 ? halves.first : halves.second));
  });
}

void solve_lower_transposed(ConstMatrixView lower, MatrixView b) {
  if (b.rows <= leaf_size) {
    for (std::size_t i = b.rows; i-- > 0;) substitute(lower.transposed(), b, i, {i + 1, b.rows});
    return;
  }
  const auto [first, second] = halves_of(b.rows);
  solve_lower_transposed(lower.block(second, second), b.row_block(second));
  multiply_add(b.row_block(first), -1, lower.block(second, first).transposed(), b.row_block(second));
  solve_lower_transposed(lower.block(first, first), b.row_block(first));
}

void invert_lower(MatrixView lower) {
  if (lower.rows <= leaf_size) {
    invert_leaf(lower);
    return;
  }
  const auto [first, second] = halves_of(lower.rows);
  invert_lower(lower.block(first, first));
  const MatrixView below = lower.block(second, first);
  {
    const Scratch<double> cells(below.rows * below.columns);
    const MatrixView partial{cells.data(), below.rows, below.columns};
    clear(partial);
    multiply_add(partial, -1, below, lower.block(first, first));
    copy(partial, below);
  }
  solve_lower(lower.block(second, second), below);
  invert_lower(lower.block(second, second));
}

}  // namespace hanbetsu
