#include "model/linear_tiles.hpp"

#include "runtime/panel.hpp"
#include "runtime/simd.hpp"

namespace hanbetsu {
namespace {

using V = Vec<double>;
constexpr std::size_t width = lanes<double>;

// Columns read side by side: few enough for their addresses to stay in registers.
constexpr std::size_t column_group = 4;
// How far ahead to ask for memory: enough to cover its latency, and not so far that it leaves the cache
// again.
constexpr std::size_t least_lead_bytes = 2048;
constexpr std::size_t most_lead_bytes = 1 << 17;

// Takes Forms forms at a time while they last, then half as many.
template <std::size_t Forms, std::size_t Vectors>
void add_linear_panel(const LinearBlock& block, std::size_t k, std::size_t i, Lookahead& ahead) {
  const std::size_t stride = block.out_stride;
  for (; k + Forms <= block.forms; k += Forms) {
    double* const out = block.out + k * stride + i;
    V sums[Forms][Vectors];
    unroll<Forms * Vectors>([&](auto n) {
      sums[n / Vectors][n % Vectors] = load(out + n / Vectors * stride + n % Vectors * width);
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

// Several vectors of rows advance together, which hides the latency of their sums.
template <class T, std::size_t Forms>
[[gnu::flatten]] bool linear_rows_of(const DirectBlock job, const T* data, std::size_t stride) {
  constexpr std::size_t vectors = least_direct_rows / max_lanes<double>;
  constexpr std::size_t group_rows = vectors * width;
  constexpr std::size_t step_bytes = group_rows * width * sizeof(T);
  // The processor does not foresee many short streams, so the rows ahead are asked for in memory order.
  const std::size_t group_bytes = group_rows * stride * sizeof(T);
  const std::size_t lead = group_bytes > most_lead_bytes ? 0 : group_bytes + least_lead_bytes;
  V checks{};
  for (std::size_t next = 0; next < job.rows; next += group_rows) {
    const std::size_t i = next + group_rows <= job.rows ? next : job.rows - group_rows;
    const T* const x = data + i * stride;
    const char* ahead = reinterpret_cast<const char*>(x) + lead;
    V sums[Forms][vectors];
    unroll<Forms * vectors>(
        [&](auto n) { sums[n / vectors][n % vectors] = broadcast(job.constants[n / vectors]); });
    const auto add_features = [&](std::size_t j, std::size_t already_added) {
      unroll<divide_up(step_bytes, cache_line)>(
          [&](auto line) { __builtin_prefetch(ahead + line * cache_line); });
      ahead += step_bytes;
      unroll<vectors>([&](auto v) {
        V square[width];
        unroll<width>([&](auto s) {
          square[s] = load_as<double>(x + (v * width + s) * stride + j) - load(job.centre + j);
        });
        transpose(square);
        unroll<width>([&](auto s) {
          if (s < already_added) return;
          unroll<Forms>([&](auto k) {
            sums[k][v] = fma(broadcast(job.coefficients[k * job.features + j + s]), square[s], sums[k][v]);
          });
        });
      });
    };
    for (std::size_t j = 0; j + width <= job.features; j += width) add_features(j, 0);
    if (job.features % width != 0) add_features(job.features - width, width - job.features % width);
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
  with_constant<most_direct_forms>(job.forms, [&](auto forms) {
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
        __builtin_prefetch(ahead[s] + i);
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
  with_constant<most_direct_forms>(job.forms,
                                   [&](auto forms) { add_columns<T, forms, column_group>(job, columns, 0); });
  V checks{};
  for (std::size_t i = 0; i < job.rows; i += width) checks += load(job.out + i) * 0.0;
  return sum_of(checks) == 0;
}

}  // namespace

template <>
const LinearTiles& tiles_for<LinearTiles, ThisIsa>() {
  static constexpr LinearTiles table{width,
                                     add_linear,
                                     {linear_rows<double>, linear_columns<double>},
                                     {linear_rows<float>, linear_columns<float>}};
  return table;
}

}  // namespace hanbetsu
