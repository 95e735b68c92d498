// The vector type that tiles are written over, and its primitives. For tile sources (*_tiles.cpp) only.
//
// Vec<T> is the compiler's own vector type, so arithmetic, comparisons and `mask ? a : b` work lane by lane.
// A tile source is compiled once per instruction set. It must keep its code in an unnamed namespace and
// use nothing of the standard library that is not inlined, or the linker could hand an old CPU new code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "runtime/dispatch.hpp"
#include "runtime/prefetch.hpp"
#include "runtime/range.hpp"

namespace hanbetsu {
inline namespace HANBETSU_ISA {

using ThisIsa = isa::HANBETSU_ISA;

inline constexpr std::size_t vector_bytes = HANBETSU_VECTOR_BYTES;
#ifdef __aarch64__
inline constexpr std::size_t vector_registers = 32;
#else
inline constexpr std::size_t vector_registers = vector_bytes == 64 ? 32 : 16;
#endif

template <class T>
inline constexpr std::size_t lanes = vector_bytes / sizeof(T);

template <class T, std::size_t Lanes>
struct VectorOf {
  using type [[gnu::vector_size(Lanes * sizeof(T))]] = T;
};

template <class T, std::size_t Lanes = lanes<T>>
using Vec = typename VectorOf<T, Lanes>::type;
template <class V>
using Lane = std::remove_cvref_t<decltype(std::declval<V>()[0])>;
/// The signed integer as wide as T. Comparisons give vectors of it: all ones where true.
template <class T>
using Bits = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;

/// Calls body(i) for each i below Count, with i a compile-time constant.
template <std::size_t Count, class Body>
[[gnu::always_inline]] inline void unroll(const Body& body) {
  [&]<std::size_t... I>(std::index_sequence<I...>) __attribute__((always_inline)) {
    (body(std::integral_constant<std::size_t, I>{}), ...);
  }(std::make_index_sequence<Count>{});
}

/// Calls body(n) with n, which is from 1 to Most, as a compile-time constant.
template <std::size_t Most, class Body>
[[gnu::always_inline]] inline void with_constant(std::size_t n, const Body& body) {
  if (Most == 1 || n == Most) {
    body(std::integral_constant<std::size_t, Most>{});
  } else if constexpr (Most > 1) {
    with_constant<Most - 1>(n, body);
  }
}

template <class V>
struct [[gnu::packed, gnu::may_alias]] Unaligned {
  V vector;
};

template <class T>
inline Vec<T> load(const T* from) {
  return reinterpret_cast<const Unaligned<Vec<T>>*>(from)->vector;
}

template <class V>
inline void store(Lane<V>* to, V v) {
  reinterpret_cast<Unaligned<V>*>(to)->vector = v;
}

/// Loads lanes<To> values and converts each.
template <class To, class From>
inline Vec<To> load_as(const From* from) {
#ifdef __AVX2__  // GCC 12 would convert in halves.
  if constexpr (std::is_same_v<From, float> && std::is_same_v<To, double>) {
    if constexpr (lanes<To> == 4) return (Vec<To>)_mm256_cvtps_pd(_mm_loadu_ps(from));
#ifdef __AVX512F__
    if constexpr (lanes<To> == 8) return (Vec<To>)_mm512_maskz_cvtps_pd(0xFF, _mm256_loadu_ps(from));
#endif
  }
#endif
  Vec<From, lanes<To>> v;
  __builtin_memcpy(&v, from, sizeof v);
  if constexpr (sizeof(From) < 4) {
    return __builtin_convertvector(__builtin_convertvector(v, Vec<std::int32_t, lanes<To>>), Vec<To>);
  } else {
    return __builtin_convertvector(v, Vec<To>);
  }
}

template <class T>
inline Vec<T> broadcast(T value) {
  return value - Vec<T>{};
}

/// 0, 1, 2, ...
template <class T>
inline Vec<T> lane_numbers() {
  return []<std::size_t... I>(std::index_sequence<I...>) {
    return Vec<T>{static_cast<T>(I)...};
  }(std::make_index_sequence<lanes<T>>{});
}

/// a * b + c, rounded once where the instruction set can.
template <class V>
inline V fma(V a, V b, V c) {
  [[maybe_unused]] constexpr bool is_double = sizeof(Lane<V>) == 8;
#if defined(__AVX512F__)
  if constexpr (is_double)
    return _mm512_fmadd_pd(a, b, c);
  else
    return _mm512_fmadd_ps(a, b, c);
#elif defined(__FMA__) && HANBETSU_VECTOR_BYTES == 32
  if constexpr (is_double)
    return _mm256_fmadd_pd(a, b, c);
  else
    return _mm256_fmadd_ps(a, b, c);
#elif defined(__aarch64__)
  if constexpr (is_double)
    return (V)vfmaq_f64((float64x2_t)c, (float64x2_t)a, (float64x2_t)b);
  else
    return (V)vfmaq_f32((float32x4_t)c, (float32x4_t)a, (float32x4_t)b);
#else
  return a * b + c;
#endif
}

/// Both give `b` where either is NaN.
template <class V>
inline V min(V a, V b) {
#if defined(__AVX2__) && HANBETSU_VECTOR_BYTES == 32  // Against a constant, GCC would compare and blend.
  if constexpr (std::is_same_v<Lane<V>, double>) return _mm256_min_pd(a, b);
  if constexpr (std::is_same_v<Lane<V>, float>) return _mm256_min_ps(a, b);
#endif
  return a < b ? a : b;
}

template <class V>
inline V max(V a, V b) {
#if defined(__AVX2__) && HANBETSU_VECTOR_BYTES == 32  // Against a constant, GCC would compare and blend.
  if constexpr (std::is_same_v<Lane<V>, double>) return _mm256_max_pd(a, b);
  if constexpr (std::is_same_v<Lane<V>, float>) return _mm256_max_ps(a, b);
#endif
  return a > b ? a : b;
}

/// Lane i of the result is lane Pick(i) of a and b laid end to end.
template <auto Pick, class V>
inline V shuffle(V a, V b) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
#ifdef __clang__
    return __builtin_shufflevector(a, b, Pick(I)...);
#else
    return __builtin_shuffle(a, b, Vec<Bits<Lane<V>>>{static_cast<Bits<Lane<V>>>(Pick(I))...});
#endif
  }(std::make_index_sequence<lanes<Lane<V>>>{});
}

template <std::size_t Distance>
constexpr std::size_t partner_lane(std::size_t lane) {
  return lane ^ Distance;
}

/// Combines all lanes pairwise, and leaves the result in every lane.
template <class V, class Combine, std::size_t Distance = lanes<Lane<V>> / 2>
inline V fold(V v, const Combine& combine) {
  v = combine(v, shuffle<partner_lane<Distance>>(v, v));
  if constexpr (Distance > 1) v = fold<V, Combine, Distance / 2>(v, combine);
  return v;
}

template <class V>
inline Lane<V> sum_of(V v) {
  return fold(v, [](V a, V b) { return a + b; })[0];
}

template <class V>
inline Lane<V> max_of(V v) {
  return fold(v, [](V a, V b) { return max(a, b); })[0];
}

/// Bit i is set where lane i of a comparison is true.
template <class Mask>
inline unsigned mask_bits(Mask mask) {
  [[maybe_unused]] constexpr bool is_wide = sizeof(Lane<Mask>) == 8;
#if defined(__AVX512F__)
  return is_wide ? _mm512_movepi64_mask((__m512i)mask) : _mm512_movepi32_mask((__m512i)mask);
#elif defined(__AVX2__) && HANBETSU_VECTOR_BYTES == 32
  return static_cast<unsigned>(is_wide ? _mm256_movemask_pd((__m256d)mask)
                                       : _mm256_movemask_ps((__m256)mask));
#else
  using Int = Bits<Lane<Mask>>;
  return static_cast<unsigned>(sum_of((Vec<Int>)mask & (broadcast<Int>(1) << lane_numbers<Int>())));
#endif
}

/// The number of lanes where a > b.
inline unsigned count_greater(Vec<std::int64_t> a, Vec<std::int64_t> b) {
#if defined(__AVX512F__)  // GCC 12 would turn the mask into a vector and back.
  return static_cast<unsigned>(__builtin_popcount(_mm512_cmpgt_epi64_mask((__m512i)a, (__m512i)b)));
#elif defined(__POPCNT__)
  return static_cast<unsigned>(__builtin_popcount(mask_bits(a > b)));
#else
  return static_cast<unsigned>(-sum_of(a > b));
#endif
}

template <std::size_t Lanes, std::size_t Distance, bool Upper>
constexpr std::size_t transposed_lane(std::size_t lane) {
  return ((lane & Distance) != 0 ? Lanes + lane - Distance : lane) + (Upper ? Distance : 0);
}

/// Transposes a square of vectors in registers.
template <class V, std::size_t Lanes, std::size_t Distance = 1>
[[gnu::always_inline]] inline void transpose(V (&square)[Lanes]) {
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Lanes; ++i) {
    if ((i & Distance) != 0) continue;
    const V a = square[i];
    const V b = square[i + Distance];
    square[i] = shuffle<transposed_lane<Lanes, Distance, false>>(a, b);
    square[i + Distance] = shuffle<transposed_lane<Lanes, Distance, true>>(a, b);
  }
  if constexpr (2 * Distance < Lanes) transpose<V, Lanes, 2 * Distance>(square);
}

struct Idle {
  void operator()() const {}
};

/// The register tile under every matrix product:
/// sums[r][v] += sum over k of a[r * a_row + k * a_step] * (vector v of b + k * b_step), in order of k.
template <class T, std::size_t Rows, std::size_t Vectors, class EachStep = Idle>
[[gnu::always_inline]] inline void accumulate_products(Vec<T> (&sums)[Rows][Vectors], const T* a,
                                                       std::size_t a_row, std::size_t a_step, const T* b,
                                                       std::size_t b_step, std::size_t depth,
                                                       EachStep each_step = {}) {
  for (std::size_t k = 0; k < depth; ++k, a += a_step, b += b_step) {
    each_step();
    Vec<T> across[Vectors];
#pragma GCC unroll 16
    for (std::size_t v = 0; v < Vectors; ++v) across[v] = load(b + v * lanes<T>);
#pragma GCC unroll 16
    for (std::size_t r = 0; r < Rows; ++r) {
      const Vec<T> down = broadcast(a[r * a_row]);
#pragma GCC unroll 16
      for (std::size_t v = 0; v < Vectors; ++v) sums[r][v] = fma(down, across[v], sums[r][v]);
    }
  }
}

}  // namespace HANBETSU_ISA
}  // namespace hanbetsu
