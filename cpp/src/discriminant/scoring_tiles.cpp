#include "discriminant/scoring_tiles.hpp"

#include "runtime/panel.hpp"
#include "runtime/simd.hpp"

namespace hanbetsu {
namespace {

using V = Vec<double>;
constexpr std::size_t width = lanes<double>;

constexpr std::size_t cache_line = 64;
// Columns read side by side: few enough for their addresses to stay in registers.
constexpr std::size_t column_group = 4;
// How far ahead to ask for memory: enough to cover its latency, and not so far that it leaves the cache
// again.
constexpr std::size_t least_lead_bytes = 2048;
constexpr std::size_t most_lead_bytes = 1 << 17;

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
  static constexpr DiscriminantTiles table{width,
                                           add_linear,
                                           {linear_rows<double>, linear_columns<double>},
                                           {linear_rows<float>, linear_columns<float>},
                                           quadratic};
  return table;
}

}  // namespace hanbetsu
