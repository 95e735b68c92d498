// The kernel functions, from vectors of dot products to vectors of values. For tile sources only.
#pragma once

#include "runtime/simd_math.hpp"
#include "svm/kernel_tiles.hpp"

namespace hanbetsu {
inline namespace HANBETSU_ISA {

// Far below anything that counts beside 1, yet high enough that no product with it is subnormal.
template <class T>
inline constexpr T lowest_exponent = sizeof(T) == 8 ? -500 : -60;

template <class T, std::size_t Count>
[[gnu::always_inline]] inline void radial(Vec<T> (&x)[Count], T gamma, T row_square,
                                          const T* column_squares) {
  const T rate = gamma * static_cast<T>(2 * log2_e);
  const Vec<T> own = broadcast(rate * static_cast<T>(-0.5) * row_square);
  unroll<Count>([&](auto v) {
    const Vec<T> theirs = fma(broadcast<T>(-0.5), load(column_squares + v * lanes<T>), x[v]);
    x[v] = max(fma(theirs, broadcast(rate), own), broadcast(lowest_exponent<T>));
  });
  exp2_in_range(x);
}

template <class T, std::size_t Count>
[[gnu::always_inline]] inline void power(Vec<T> (&x)[Count], svm::KernelShape<T> shape) {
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
[[gnu::always_inline]] inline void sigmoid(Vec<T> (&x)[Count], svm::KernelShape<T> shape) {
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

}  // namespace HANBETSU_ISA
}  // namespace hanbetsu
