// Elementary functions on vectors. For tile sources only.
#pragma once

#include "runtime/simd.hpp"

namespace hanbetsu {
inline namespace HANBETSU_ISA {

inline constexpr double log2_e = 1.4426950408889634;

template <class V, std::size_t Terms>
inline V polynomial(V x, const Lane<V> (&highest_first)[Terms]) {
  V sum = broadcast(highest_first[0]);
#pragma GCC unroll 16
  for (std::size_t i = 1; i < Terms; ++i) sum = fma(sum, x, broadcast(highest_first[i]));
  return sum;
}

/// 2^x to about one unit in the last place, and exactly 1 at 0. The result must be a normal number.
template <class V>
inline V exp2_in_range(V x) {
  using T = Lane<V>;
  using Unsigned = Vec<std::make_unsigned_t<Bits<T>>>;
  constexpr int mantissa_bits = sizeof(T) == 8 ? 52 : 23;
  // Adding this rounds x to an integer, and leaves that integer in the lowest bits.
  constexpr T rounder = T{1.5} * static_cast<T>(std::uint64_t{1} << mantissa_bits);
  const V rounded = x + rounder;
  const V fraction = x - (rounded - rounder);
  V power;  // Chebyshev fits of (2^f - 1) / f on [-1/2, 1/2].
  if constexpr (sizeof(T) == 8) {
    power = polynomial(
        fraction, {4.4549605981865186e-10, 7.072585949269223e-09, 1.0178062445845774e-07,
                   1.321544258792169e-06, 1.525273382983612e-05, 0.0001540353044173605, 0.0013333558146416936,
                   0.009618129107606888, 0.0555041086648216, 0.24022650695910097, 0.6931471805599453, 1.0});
  } else {
    power = polynomial(
        fraction, {0.00015453163F, 0.0013390863F, 0.009618083F, 0.05550357F, 0.2402265F, 0.6931472F, 1.0F});
  }
  return (V)((Unsigned)power + ((Unsigned)rounded << mantissa_bits));
}

/// e^x for x <= 0, minus infinity included; 0 where the result would be subnormal.
inline Vec<double> exp_nonpositive(Vec<double> x) {
  const Vec<double> lowest = broadcast(-1021.0);
  const Vec<double> exponent = x * log2_e;
  return exponent > lowest ? exp2_in_range(max(exponent, lowest)) : Vec<double>{};
}

}  // namespace HANBETSU_ISA
}  // namespace hanbetsu
