#include "svm/kernel_tiles.hpp"

#include "runtime/simd.hpp"
#include "svm/kernel_functions.hpp"

namespace hanbetsu {
namespace svm {
namespace {

constexpr std::size_t strip_vectors = max_lanes<double> / lanes<double>;
// Dense rows share each loaded vector; three quarters of the registers hold sums.
constexpr std::size_t dense_rows = strip_vectors == 4 && vector_registers == 16 ? 3 : 6;
constexpr std::size_t dense_strips = strip_vectors == 1 ? 4 : 1;
// A lone row needs eight sums to keep two multiply-add units busy.
constexpr std::size_t lone_strips = 8 / strip_vectors;
// Vectors that go through the kernel function in step.
constexpr std::size_t function_vectors = vector_registers / 4;

template <class T>
void pack(const Row<T>* rows, std::size_t count, std::size_t n_features, T* strips) {
  constexpr std::size_t width = max_lanes<T>;
  constexpr std::size_t side = lanes<T>;
  for (std::size_t first = 0; first < round_up(count, width); first += side) {
    T* out = strips + first / width * width * n_features + first % width;
    std::size_t f = 0;
    for (; first + side <= count && f + side <= n_features; f += side) {
      Vec<T> square[side];
      unroll<side>([&](auto i) { square[i] = load(rows[first + i].values + f); });
      transpose(square);
      unroll<side>([&](auto i) { store(out + (f + i) * width, square[i]); });
    }
    for (std::size_t i = 0; i < side; ++i) {
      for (std::size_t g = f; g < n_features; ++g)
        out[g * width + i] = first + i < count ? rows[first + i].values[g] : 0;
    }
  }
}

template <std::size_t Rows, std::size_t Count, bool Sparse, class T>
[[gnu::noinline]] void register_dots(const Row<T>* rows, const T* strips, std::size_t strip_stride, T* out,
                                     std::size_t stride, bool add) {
  constexpr std::size_t vectors = Count * strip_vectors;
  Vec<T> sums[Rows][vectors];
  const T* values[Rows];
  unroll<Rows>([&](auto r) {
    values[r] = rows[r].values;
    unroll<vectors>([&](auto v) { sums[r][v] = add ? load(out + r * stride + v * lanes<T>) : Vec<T>{}; });
  });
  for (std::size_t k = 0; k < rows->size; ++k) {
    const T* line = strips + (Sparse ? rows->features[k] : k) * max_lanes<T>;
    Vec<T> across[vectors];
    unroll<vectors>([&](auto v) {
      across[v] = load(line + v / strip_vectors * strip_stride + v % strip_vectors * lanes<T>);
    });
    unroll<Rows>([&](auto r) {
      const Vec<T> down = broadcast(values[r][k]);
      unroll<vectors>([&](auto v) { sums[r][v] = fma(down, across[v], sums[r][v]); });
    });
  }
  unroll<Rows>(
      [&](auto r) { unroll<vectors>([&](auto v) { store(out + r * stride + v * lanes<T>, sums[r][v]); }); });
}

// Covers the strips from `first` on in groups of Count, and what is left in smaller groups.
template <std::size_t Rows, std::size_t Count, bool Sparse, class T>
void sweep(const Row<T>* rows, Strips<T> strips, Tile<T> tile, bool add, std::size_t first = 0) {
  for (; first + Count <= strips.count; first += Count) {
    for (std::size_t r = 0; r < tile.rows; r += Rows) {
      register_dots<Rows, Count, Sparse>(rows + r, strips.data + first * strips.stride, strips.stride,
                                         tile.values + r * tile.stride + first * max_lanes<T>, tile.stride,
                                         add);
    }
  }
  if constexpr (Count > 1) sweep<Rows, Count / 2, Sparse>(rows, strips, tile, add, first);
}

// Takes Rows rows at a time while they last, then half as many.
template <std::size_t Rows, std::size_t Count, class T>
void dense_dots(const Row<T>* rows, Strips<T> strips, Tile<T> tile, bool add) {
  const std::size_t whole = tile.rows / Rows * Rows;
  sweep<Rows, Count, false>(rows, strips, {tile.values, whole, tile.columns, tile.stride}, add);
  if constexpr (Rows > 1) {
    if (whole == tile.rows) return;
    dense_dots<Rows / 2, Rows / 2 == 1 ? lone_strips : Count>(
        rows + whole, strips,
        {tile.values + whole * tile.stride, tile.rows - whole, tile.columns, tile.stride}, add);
  }
}

template <class T>
void dots(const Row<T>* rows, Strips<T> strips, Tile<T> tile, bool add) {
  if (rows->features != nullptr) {
    sweep<1, lone_strips, true>(rows, strips, tile, add);
  } else {
    dense_dots<dense_rows, dense_strips>(rows, strips, tile, add);
  }
}

// Calls body(x, column, count) with room for the vectors that cover a row of the tile, as many at a time as
// fit.
template <std::size_t Count, class T, class Body>
[[gnu::always_inline]] inline void across(const Tile<T>& tile, const Body& body, std::size_t c = 0) {
  for (; c + Count * lanes<T> < tile.columns + max_lanes<T>; c += Count * lanes<T>) {
    Vec<T> x[Count];
    body(x, c, std::integral_constant<std::size_t, Count>{});
  }
  if constexpr (Count > strip_vectors) across<strip_vectors>(tile, body, c);
}

template <class T, class Function>
[[gnu::flatten]] void write_values(const Tile<T> tile, const Outlet<T> outlet, const Function function) {
  across<function_vectors>(tile, [&](auto& x, std::size_t c, auto count) {
    for (std::size_t r = 0; r < tile.rows; ++r) {
      function(x, r, c);
      T* const out = outlet.rows[r] + outlet.column + c;
      unroll<count>([&](auto v) { store(out + v * lanes<T>, x[v]); });
    }
  });
}

template <class T>
[[gnu::always_inline]] inline void add_widened(Vec<T> terms, double* sums) {
  T values[lanes<T>];
  store(values, terms);
  for (std::size_t i = 0; i < lanes<T>; i += lanes<double>)
    store(sums + i, load(sums + i) + load_as<double>(values + i));
}

template <class T, class Function>
[[gnu::flatten]] void sum_columns(const Tile<T> tile, const Outlet<T> outlet, const Function function) {
  T weights[most_narrow_terms];
  for (std::size_t r = 0; r < tile.rows; ++r) weights[r] = static_cast<T>(outlet.weights[r]);
  across<function_vectors>(tile, [&](auto& x, std::size_t c, auto count) {
    Vec<T> sums[count] = {};
    for (std::size_t r = 0; r < tile.rows; ++r) {
      function(x, r, c);
      unroll<count>([&](auto v) { sums[v] = fma(x[v], broadcast(weights[r]), sums[v]); });
    }
    unroll<count>([&](auto v) { add_widened<T>(sums[v], outlet.sums + c + v * lanes<T>); });
  });
}

template <class T>
void apply(KernelShape<T> shape, Tile<T> tile, const T* row_squares, const T* column_squares,
           Outlet<T> outlet) {
  const auto run = [&](const auto function) {
    const auto values = [=]<std::size_t Count>(Vec<T>(&x)[Count], std::size_t r, std::size_t c) {
      unroll<Count>([&](auto v) { x[v] = load(tile.values + r * tile.stride + c + v * lanes<T>); });
      function(x, r, c);
    };
    if (outlet.rows != nullptr) {
      write_values(tile, outlet, values);
    } else {
      sum_columns(tile, outlet, values);
    }
  };
  using Place = std::size_t;
  if (shape.kind == Kernel::rbf) {
    run([=](auto& x, Place r, Place c) { radial(x, shape.gamma, row_squares[r], column_squares + c); });
  } else if (shape.kind == Kernel::polynomial) {
    run([=](auto& x, Place, Place) { power(x, shape); });
  } else if (shape.kind == Kernel::sigmoid) {
    run([=](auto& x, Place, Place) { sigmoid(x, shape); });
  } else {
    run([](auto&, Place, Place) {});
  }
}

// Lane i is sum_of(vectors[i]), to the last bit.
template <class T, std::size_t Count>
[[gnu::always_inline]] inline Vec<T> sums_of(const Vec<T> (&vectors)[Count]) {
  if constexpr (Count == 1) {
    return vectors[0];
  } else {
    constexpr std::size_t half = Count / 2;
    Vec<T> halved[half];
    unroll<half>([&](auto i) {
      halved[i] = shuffle<transposed_lane<lanes<T>, half, false>>(vectors[i], vectors[i + half]) +
                  shuffle<transposed_lane<lanes<T>, half, true>>(vectors[i], vectors[i + half]);
    });
    return sums_of<T>(halved);
  }
}

// Takes a vector's worth of rows at a time while they last, then one.
template <std::size_t Rows, class T>
[[gnu::flatten]] void weigh_rows(const Tile<T> values, const T* weights, T* sums, std::size_t sums_stride,
                                 std::size_t r) {
  for (; r + Rows <= values.rows; r += Rows) {
    Vec<T> terms[Rows] = {};
    for (std::size_t c = 0; c < values.columns; c += lanes<T>) {
      const Vec<T> across = load(weights + c);
      unroll<Rows>([&](auto i) {
        terms[i] = fma(load(values.values + (r + i) * values.stride + c), across, terms[i]);
      });
    }
    const Vec<T> totals = Rows == 1 ? broadcast(sum_of(terms[0])) : sums_of<T>(terms);
    unroll<Rows>([&](auto i) { sums[(r + i) * sums_stride] += totals[std::size_t{i}]; });
  }
  if constexpr (Rows > 1) weigh_rows<1>(values, weights, sums, sums_stride, r);
}

template <class T>
void weigh(Tile<T> values, const T* weights, std::size_t line_stride, Tile<T> sums) {
  constexpr std::size_t step = weighed_strips * max_lanes<T>;
  for (std::size_t j = 0; j < sums.columns; ++j) {
    for (std::size_t c = 0; c < values.columns; c += step) {
      const std::size_t columns = values.columns - c < step ? values.columns - c : step;
      weigh_rows<lanes<T>, T>({values.values + c, values.rows, columns, values.stride},
                              weights + j * line_stride + c, sums.values + j, sums.stride, 0);
    }
  }
}

template <class T>
void mirror(T* square, std::size_t stride, Range rows, Range columns) {
  constexpr std::size_t side = lanes<T>;
  for (std::size_t c = columns.begin; c < columns.end; c += side) {
    for (std::size_t r = rows.begin; r < rows.end; r += side) {
      Vec<T> cells[side];
      unroll<side>([&](auto i) { cells[i] = load(square + (r + i) * stride + c); });
      transpose(cells);
      unroll<side>([&](auto i) {
        if (c + i < columns.end) store(square + (c + i) * stride + r, cells[i]);
      });
    }
  }
}

template <class T>
void combine(const T* const* rows, const T* weights, std::size_t count, std::size_t first,
             std::size_t columns, double* sums) {
  // As many streams as the prefetchers follow.
  constexpr std::size_t group = 8;
  const std::size_t padded = round_up(columns, max_lanes<T>);
  for (std::size_t c = 0; c < padded; ++c) sums[c] = 0;
  for (std::size_t r = 0; r < count; r += group) {
    const T* from[group];
    Vec<T> factors[group];
    unroll<group>([&](auto g) {
      from[g] = rows[r + g < count ? r + g : r] + first;
      factors[g] = broadcast<T>(r + g < count ? weights[r + g] : 0);
    });
    for (std::size_t c = 0; c < padded; c += lanes<T>) {
      Vec<T> sum{};
      unroll<group>([&](auto g) { sum = fma(factors[g], load(from[g] + c), sum); });
      add_widened<T>(sum, sums + c);
    }
  }
}

template <class T>
constexpr KernelTiles<T> table{pack<T>, dots<T>, apply<T>, weigh<T>, mirror<T>, combine<T>};

}  // namespace
}  // namespace svm

template <>
const svm::KernelTiles<float>& tiles_for<svm::KernelTiles<float>, ThisIsa>() {
  return svm::table<float>;
}

template <>
const svm::KernelTiles<double>& tiles_for<svm::KernelTiles<double>, ThisIsa>() {
  return svm::table<double>;
}

}  // namespace hanbetsu
