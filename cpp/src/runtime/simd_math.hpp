// Elementary functions on vectors. For tile sources only.
#pragma once

#include "runtime/simd.hpp"

namespace hanbetsu {
inline namespace HANBETSU_ISA {

inline constexpr double log2_e = 1.4426950408889634;

// Fits of 2^f on [-1/2, 1/2], highest power first.
inline constexpr double exp2_double_terms[] = {
    4.4549605981865186e-10, 7.072585949269223e-09, 1.0178062445845774e-07, 1.321544258792169e-06,
    1.525273382983612e-05,  0.0001540353044173605, 0.0013333558146416936,  0.009618129107606888,
    0.0555041086648216,     0.24022650695910097,   0.6931471805599453,     1.0};
inline constexpr float exp2_float_terms[] = {0.0013264727F, 0.009671513F, 0.055507336F,
                                             0.24022242F,   0.693147F,    1.0F};

/// Replaces each x by a polynomial of it. The vectors advance in step, which hides the latency of the chain.
template <class V, std::size_t Count, std::size_t Terms>
[[gnu::always_inline]] inline void polynomial(V (&x)[Count], const Lane<V> (&highest_first)[Terms]) {
  V sum[Count];
#pragma GCC unroll 16
  for (std::size_t v = 0; v < Count; ++v) sum[v] = broadcast(highest_first[0]);
#pragma GCC unroll 16
  for (std::size_t term = 1; term < Terms; ++term) {
#pragma GCC unroll 16
    for (std::size_t v = 0; v < Count; ++v) sum[v] = fma(sum[v], x[v], broadcast(highest_first[term]));
  }
#pragma GCC unroll 16
  for (std::size_t v = 0; v < Count; ++v) x[v] = sum[v];
}

template <class V, std::size_t Terms>
inline V polynomial(V x, const Lane<V> (&highest_first)[Terms]) {
  V one[] = {x};
  polynomial(one, highest_first);
  return one[0];
}

/// Replaces each x by 2^x, to about one unit in the last place and exactly 1 at 0. It must be a normal
/// number.
template <class V, std::size_t Count>
[[gnu::always_inline]] inline void exp2_in_range(V (&x)[Count]) {
  using T = Lane<V>;
  using Unsigned = Vec<std::make_unsigned_t<Bits<T>>>;
  constexpr int mantissa_bits = sizeof(T) == 8 ? 52 : 23;
  // Adding this rounds x to an integer, and leaves that integer in the lowest bits.
  constexpr T rounder = T{1.5} * static_cast<T>(std::uint64_t{1} << mantissa_bits);
  Unsigned exponent[Count];
#pragma GCC unroll 16
  for (std::size_t v = 0; v < Count; ++v) {
    const V rounded = x[v] + rounder;
    exponent[v] = (Unsigned)rounded << mantissa_bits;
    x[v] -= rounded - rounder;
  }
  if constexpr (sizeof(T) == 8) {
    polynomial(x, exp2_double_terms);
  } else {
    polynomial(x, exp2_float_terms);
  }
#pragma GCC unroll 16
  for (std::size_t v = 0; v < Count; ++v) x[v] = (V)((Unsigned)x[v] + exponent[v]);
}

/// Replaces each x <= 0, minus infinity included, by e^x; by 0 where that would be subnormal.
template <std::size_t Count>
[[gnu::always_inline]] inline void exp_nonpositive(Vec<double> (&x)[Count]) {
  Vec<double> powers[Count];
  unroll<Count>([&](auto v) { powers[v] = x[v] *= log2_e; });
  exp2_in_range(powers);
  unroll<Count>([&](auto v) { x[v] = x[v] > -1021.0 ? powers[v] : Vec<double>{}; });
}

inline Vec<double> exp_nonpositive(Vec<double> x) {
  Vec<double> one[] = {x};
  exp_nonpositive(one);
  return one[0];
}

}  // namespace HANBETSU_ISA
}  // namespace hanbetsu
