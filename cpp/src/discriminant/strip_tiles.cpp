#include "discriminant/strip_tiles.hpp"

#include "runtime/simd.hpp"

namespace hanbetsu {
namespace {

using V = Vec<double>;
constexpr std::size_t width = lanes<double>;

template <class Value>
[[gnu::always_inline]] inline Value residual(Value x, Value anchor, Value offset, double root) {
  return root * ((x - anchor) - offset);
}

// Takes Vectors vectors of columns at a time while they last, then half as many. The processor does not
// foresee so many streams, so the second pass asks for the next strip.
template <class From, class To, std::size_t Vectors = vector_registers / 4>
[[gnu::flatten]] void keep_from(const NewStrip strip, std::size_t j, To* out, std::size_t stride) {
  for (; j + (Vectors - 1) * width < strip.columns; j += Vectors * width) {
    const auto row_at = [&](std::size_t i) { return static_cast<const From*>(strip.rows[i]) + j; };
    V anchor[Vectors];
    V offset[Vectors] = {};
    V squares[Vectors];
    unroll<Vectors>([&](auto v) { anchor[v] = load_as<double>(row_at(0) + v * width); });
    for (std::size_t i = 0; i < strip.count; ++i) {
      const From* const row = row_at(i);
      const V share = broadcast(strip.shares[i]);
      unroll<Vectors>(
          [&](auto v) { offset[v] = fma(share, load_as<double>(row + v * width) - anchor[v], offset[v]); });
    }
    unroll<Vectors>([&](auto v) { squares[v] = load(strip.squares + j + v * width); });
    for (std::size_t i = 0; i < strip.count; ++i) {
      const From* const row = row_at(i);
      const double root = strip.roots[i];
      prefetch<Cache::second, Vectors * width>(row + stride);
      unroll<Vectors>([&](auto v) {
        const V x = load_as<double>(row + v * width);
        const V z = residual(x, anchor[v], offset[v], root);
        squares[v] = fma(z, z, squares[v]);
        store(out + i * stride + j + v * width,
              __builtin_convertvector(std::is_same_v<To, float> ? x : z, Vec<To, width>));
      });
    }
    unroll<Vectors>([&](auto v) {
      store(strip.anchor + j + v * width, anchor[v]);
      store(strip.offset + j + v * width, offset[v]);
      store(strip.squares + j + v * width, squares[v]);
    });
  }
  if constexpr (Vectors > 1) keep_from<From, To, Vectors / 2>(strip, j, out, stride);
}

template <class To>
void keep(const NewStrip& strip, To* out, std::size_t stride) {
  if (strip.single) {
    keep_from<To, To>(strip, 0, out, stride);
  } else {
    keep_from<double, To>(strip, 0, out, stride);
  }
}

// The residuals in some columns, as Count values of type Value: vectors, or single numbers.
template <bool Raw, class Value, std::size_t Count>
class Band {
 public:
  static constexpr std::size_t step = std::is_same_v<Value, V> ? width : 1;
  static constexpr std::size_t count = Count;

  Band(const KeptStrip& strip, std::size_t first) : strip_(strip), first_(first) {
    unroll<Raw ? Count : 0>([&](auto v) {
      anchor_[v] = take(strip.anchor + first + v * step);
      offset_[v] = take(strip.offset + first + v * step);
    });
  }

  template <class T>
  static Value take(const T* from) {
    if constexpr (step == 1) {
      return *from;
    } else {
      return load_as<double>(from);
    }
  }

  static void put(double* to, Value value) { __builtin_memcpy(to, &value, sizeof value); }

  [[nodiscard]] Value at(std::size_t i, std::size_t v) const {
    const Value stored = take(row(i) + v * step);
    return Raw ? residual(stored, anchor_[v], offset_[v], strip_.roots[i]) : stored;
  }

  [[nodiscard]] auto row(std::size_t i) const {
    if constexpr (Raw) {
      return strip_.values + i * strip_.stride + first_;
    } else {
      return strip_.residuals + i * strip_.stride + first_;
    }
  }

 private:
  const KeptStrip& strip_;
  std::size_t first_;
  Value anchor_[Count] = {};
  Value offset_[Count] = {};
};

// Calls body(band, first column) for bands of Vectors vectors while they last, then of half as many.
template <bool Raw, std::size_t Vectors = vector_registers / 4, class Body>
void along_bands(const KeptStrip& strip, const Body& body, std::size_t j = 0) {
  for (; j + Vectors * width <= strip.columns; j += Vectors * width) body(Band<Raw, V, Vectors>(strip, j), j);
  if constexpr (Vectors > 1) {
    along_bands<Raw, Vectors / 2>(strip, body, j);
  } else {
    for (; j < strip.columns; ++j) body(Band<Raw, double, 1>(strip, j), j);
  }
}

template <class Body>
void for_each_band(const KeptStrip& strip, const Body& body) {
  if (strip.values != nullptr) {
    along_bands<true>(strip, body);
  } else {
    along_bands<false>(strip, body);
  }
}

[[gnu::flatten]] void read(const KeptStrip& job, double* out, std::size_t stride) {
  const KeptStrip strip = job;
  for_each_band(strip, [&]<class B>(const B& band, std::size_t j) {
    for (std::size_t i = 0; i < strip.count; ++i)
      unroll<B::count>([&](auto v) { B::put(out + i * stride + j + v * B::step, band.at(i, v)); });
  });
}

[[gnu::flatten]] void add(const KeptStrip& job, const double* weights, std::size_t step, double* sums,
                          std::size_t ahead) {
  const KeptStrip strip = job;
  for_each_band(strip, [&]<class B>(const B& band, std::size_t j) {
    decltype(B::take(sums)) own[B::count];
    unroll<B::count>([&](auto v) { own[v] = B::take(sums + j + v * B::step); });
    for (std::size_t i = 0; i < strip.count; ++i) {
      prefetch<Cache::second, B::count * B::step>(band.row(i) + ahead);
      unroll<B::count>([&](auto v) { own[v] += weights[i * step] * band.at(i, v); });
    }
    unroll<B::count>([&](auto v) { B::put(sums + j + v * B::step, own[v]); });
  });
}

}  // namespace

template <>
const StripTiles& tiles_for<StripTiles, ThisIsa>() {
  static constexpr StripTiles table{keep<double>, keep<float>, read, add};
  return table;
}

}  // namespace hanbetsu
