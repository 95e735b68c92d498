#include "svm/kernel_tiles.hpp"

#include "runtime/simd_math.hpp"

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
constexpr std::size_t function_vectors = 4;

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

template <class T>
void dots(const Row<T>* rows, Strips<T> strips, Tile<T> tile, bool add) {
  if (rows->features != nullptr) {
    sweep<1, lone_strips, true>(rows, strips, tile, add);
    return;
  }
  const std::size_t shared = tile.rows / dense_rows * dense_rows;
  sweep<dense_rows, dense_strips, false>(rows, strips, {tile.values, shared, tile.columns, tile.stride}, add);
  sweep<1, lone_strips, false>(
      rows + shared, strips,
      {tile.values + shared * tile.stride, tile.rows - shared, tile.columns, tile.stride}, add);
}

// Far below anything that counts beside 1, yet high enough that no product with it is subnormal.
template <class T>
constexpr T lowest_exponent = sizeof(T) == 8 ? -500 : -60;

template <class T, std::size_t Count>
[[gnu::always_inline]] inline void radial(Vec<T> (&x)[Count], T gamma, T row_square,
                                          const T* column_squares) {
  const bool exact = row_square < 0;
  const Vec<T> own = broadcast<T>(exact ? 0 : row_square);
  const Vec<T> share = broadcast<T>(exact ? 0 : 1);
  unroll<Count>([&](auto v) {
    const Vec<T> distance = fma(x[v], broadcast<T>(-2), fma(share, load(column_squares + v * lanes<T>), own));
    x[v] = max(distance * (gamma * static_cast<T>(-log2_e)), broadcast(lowest_exponent<T>));
  });
  exp2_in_range(x);
}

template <class T, std::size_t Count>
[[gnu::always_inline]] inline void power(Vec<T> (&x)[Count], KernelShape<T> shape) {
  Vec<T> base[Count];
  unroll<Count>([&](auto v) {
    base[v] = fma(x[v], broadcast(shape.gamma), broadcast(shape.coef0));
    x[v] = (shape.degree & 1) != 0 ? base[v] : broadcast<T>(1);
  });
  for (int bits = shape.degree >> 1; bits != 0; bits >>= 1) {
    unroll<Count>([&](auto v) { base[v] *= base[v]; });
    if ((bits & 1) != 0) unroll<Count>([&](auto v) { x[v] *= base[v]; });
  }
}

template <class T, std::size_t Count>
[[gnu::always_inline]] inline void sigmoid(Vec<T> (&x)[Count], KernelShape<T> shape) {
  Vec<T> decay[Count];
  unroll<Count>([&](auto v) {
    x[v] = fma(x[v], broadcast(shape.gamma), broadcast(shape.coef0));
    decay[v] = max(broadcast(lowest_exponent<T>), max(x[v], -x[v]) * static_cast<T>(-2 * log2_e));
  });
  exp2_in_range(decay);
  unroll<Count>([&](auto v) {
    const Vec<T> size = (1 - decay[v]) / (1 + decay[v]);
    x[v] = x[v] < 0 ? -size : (x[v] > 0 ? size : x[v]);
  });
}

template <bool Weighted, class T, class Function>
void transform(Tile<T> tile, const T* weights, double* sums, const Function& function) {
  const std::size_t columns = round_up(tile.columns, lanes<T>);
  for (std::size_t r = 0; r < tile.rows; ++r) {
    T* values = tile.values + r * tile.stride;
    Vec<T> sum{};
    std::size_t c = 0;
    const auto advance = [&]<std::size_t Count>() __attribute__((always_inline)) {
      for (; c + Count * lanes<T> <= columns; c += Count * lanes<T>) {
        Vec<T> x[Count];
        unroll<Count>([&](auto v) { x[v] = load(values + c + v * lanes<T>); });
        function(x, r, c);
        unroll<Count>([&](auto v) {
          if constexpr (Weighted) {
            sum = fma(x[v], load(weights + c + v * lanes<T>), sum);
          } else {
            store(values + c + v * lanes<T>, x[v]);
          }
        });
      }
    };
    advance.template operator()<function_vectors>();
    advance.template operator()<1>();
    if constexpr (Weighted) sums[r] += sum_of(sum);
  }
}

template <class T>
void apply(KernelShape<T> shape, Tile<T> tile, const T* row_squares, const T* column_squares,
           const T* weights, double* sums) {
  const auto run = [&](const auto& function) {
    if (weights != nullptr) {
      transform<true>(tile, weights, sums, function);
    } else {
      transform<false>(tile, weights, sums, function);
    }
  };
  using Place = std::size_t;
  if (shape.kind == Kernel::rbf) {
    run([=](auto& x, Place r, Place c) { radial(x, shape.gamma, row_squares[r], column_squares + c); });
  } else if (shape.kind == Kernel::polynomial) {
    run([=](auto& x, Place, Place) { power(x, shape); });
  } else if (shape.kind == Kernel::sigmoid) {
    run([=](auto& x, Place, Place) { sigmoid(x, shape); });
  } else if (weights != nullptr) {
    transform<true>(tile, weights, sums, [](auto&, Place, Place) {});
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
      T part[lanes<T>];
      store(part, sum);
      for (std::size_t i = 0; i < lanes<T>; i += lanes<double>) {
        store(sums + c + i, load(sums + c + i) + load_as<double>(part + i));
      }
    }
  }
}

template <class T>
constexpr KernelTiles<T> table{pack<T>, dots<T>, apply<T>, combine<T>};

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
