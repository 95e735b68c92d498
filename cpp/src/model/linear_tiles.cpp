#include "model/linear_tiles.hpp"

#include "runtime/panel.hpp"
#include "runtime/simd.hpp"

namespace hanbetsu {
namespace {

using V = Vec<double>;
constexpr std::size_t width = lanes<double>;

constexpr std::size_t most_column_forms = vector_registers == 32 ? 10 : 7;
// Columns read side by side: few enough for their addresses to stay in registers.
constexpr std::size_t column_group = 4;
// How far ahead to ask for memory: enough to cover its latency.
constexpr std::size_t lead_bytes = 8192;

// Takes Forms forms at a time while they last, then half as many.
template <std::size_t Forms, std::size_t Vectors>
[[gnu::flatten]] void add_linear_panel(const LinearBlock block, std::size_t k, std::size_t i,
                                       Lookahead& ahead) {
  const std::size_t stride = block.out_stride;
  for (; k + Forms <= block.forms; k += Forms) {
    double* const out = block.out + k * stride + i;
    V sums[Forms][Vectors];
    unroll<Forms * Vectors>([&](auto n) {
      sums[n / Vectors][n % Vectors] = block.constants != nullptr
                                           ? broadcast(block.constants[k + n / Vectors])
                                           : load(out + n / Vectors * stride + n % Vectors * width);
    });
    accumulate_products(sums, block.coefficients + k * block.coefficient_stride, block.coefficient_stride, 1,
                        block.x + i, block.x_stride, block.features,
                        ahead.take(block.features, Forms * Vectors * width));
    unroll<Forms * Vectors>([&](auto n) {
      store(out + n / Vectors * stride + n % Vectors * width, sums[n / Vectors][n % Vectors]);
    });
  }
  if constexpr (Forms > 1) add_linear_panel<Forms / 2, Vectors>(block, k, i, ahead);
}

void add_linear(const LinearBlock& block, Lookahead& ahead) {
  for_each_panel(block.rows, [&](std::size_t i, auto vectors) {
    add_linear_panel<panel_tile_rows, vectors>(block, 0, i, ahead);
  });
}

// With few forms, several vectors of rows advance together, which hides the latency of their sums. More rows
// than a cache line has values would crowd the cache.
constexpr std::size_t vectors_together(std::size_t forms, std::size_t value_bytes) {
  const std::size_t by_registers = forms <= 2 ? 4 : (forms <= 4 ? 2 : 1);
  const std::size_t by_cache = cache_line / (width * value_bytes);
  return by_registers < by_cache ? by_registers : by_cache;
}

template <class T, std::size_t Forms>
[[gnu::flatten]] bool linear_rows_of(const DirectBlock job, const T* data, std::size_t stride) {
  constexpr std::size_t vectors = vectors_together(Forms, sizeof(T));
  constexpr std::size_t group_rows = vectors * width;
  static_assert(group_rows <= least_direct_rows);
  // The processor does not foresee many short streams, so the loads ask for a later group. Memory is fastest
  // if they ask in order, which they can unless the rows lie apart.
  const std::size_t lead = round_up(lead_bytes / sizeof(T), group_rows * stride);
  const bool in_order = stride <= round_up(job.features, width);
  const std::size_t row_step = in_order ? width : stride;
  const std::size_t feature_step = in_order ? group_rows : 1;
  V checks{};
  for (std::size_t next = 0; next < job.rows; next += group_rows) {
    const std::size_t i = next + group_rows <= job.rows ? next : job.rows - group_rows;
    const T* const x = data + i * stride;
    V sums[Forms][vectors];
    unroll<Forms * vectors>(
        [&](auto n) { sums[n / vectors][n % vectors] = broadcast(job.constants[n / vectors]); });
    for (std::size_t done = 0; done < job.features; done += width) {
      const std::size_t j = done + width <= job.features ? done : job.features - width;
#pragma GCC unroll 4
      for (std::size_t v = 0; v < vectors; ++v) {
        V square[width];
#pragma GCC unroll 8
        for (std::size_t s = 0; s < width; ++s) {
          const T* const from = x + (v * width + s) * stride + j;
          prefetch<Cache::second>(x + lead + (v * width + s) * row_step + done * feature_step);
          square[s] = load_as<double>(from) - load(job.centre + j);
        }
        transpose(square);
#pragma GCC unroll 8
        for (std::size_t s = 0; s < width; ++s) {
          if (j + s < done) continue;  // The last square overlaps the one before.
#pragma GCC unroll 16
          for (std::size_t k = 0; k < Forms; ++k)
            sums[k][v] = fma(broadcast(job.coefficients[k * job.features + j + s]), square[s], sums[k][v]);
        }
      }
    }
    unroll<Forms * vectors>([&](auto n) {
      store(job.out + n / vectors * job.out_stride + i + n % vectors * width, sums[n / vectors][n % vectors]);
    });
    unroll<vectors>([&](auto v) { checks += sums[0][v] * 0.0; });
  }
  return sum_of(checks) == 0;
}

template <class T>
bool linear_rows(const DirectBlock& job, const void* first_row, std::size_t stride) {
  bool finite = false;
  with_constant<most_row_forms>(job.forms, [&](auto forms) {
    finite = linear_rows_of<T, forms>(job, static_cast<const T*>(first_row), stride);
  });
  return finite;
}

// Takes Count columns at a time while they last, then one, and asks for the next ones meanwhile.
template <class T, std::size_t Forms, std::size_t Count>
[[gnu::flatten]] void add_columns(const DirectBlock job, const void* const* columns, std::size_t j) {
  for (; j + Count <= job.features; j += Count) {
    const T* x[Count];
    const T* ahead[Count];
    unroll<Count>([&](auto s) {
      const std::size_t next = j + s + column_group;
      x[s] = static_cast<const T*>(columns[j + s]);
      ahead[s] = next < job.features ? static_cast<const T*>(columns[next])
                                     : static_cast<const T*>(columns[next % column_group]) + job.rows;
    });
    for (std::size_t i = 0; i < job.rows; i += width) {
      V sums[Forms];
      unroll<Forms>([&](auto k) { sums[k] = load(job.out + k * job.out_stride + i); });
      unroll<Count>([&](auto s) {
        prefetch(ahead[s] + i);
        const V values = load_as<double>(x[s] + i) - job.centre[j + s];
        unroll<Forms>([&](auto k) {
          sums[k] = fma(broadcast(job.coefficients[k * job.features + j + s]), values, sums[k]);
        });
      });
      unroll<Forms>([&](auto k) { store(job.out + k * job.out_stride + i, sums[k]); });
    }
  }
  if constexpr (Count > 1) add_columns<T, Forms, 1>(job, columns, j);
}

template <class T>
bool linear_columns(const DirectBlock& job, const void* const* columns) {
  for (std::size_t k = 0; k < job.forms; ++k) {
    const V constant = broadcast(job.constants[k]);
    for (std::size_t i = 0; i < job.rows; i += width) store(job.out + k * job.out_stride + i, constant);
  }
  with_constant<most_column_forms>(job.forms,
                                   [&](auto forms) { add_columns<T, forms, column_group>(job, columns, 0); });
  V checks{};
  for (std::size_t i = 0; i < job.rows; i += width) checks += load(job.out + i) * 0.0;
  return sum_of(checks) == 0;
}

}  // namespace

template <>
const LinearTiles& tiles_for<LinearTiles, ThisIsa>() {
  static constexpr LinearTiles table{width,
                                     most_column_forms,
                                     add_linear,
                                     {linear_rows<double>, linear_columns<double>},
                                     {linear_rows<float>, linear_columns<float>}};
  return table;
}

}  // namespace hanbetsu
