// Index ranges, and the padding that lets any instruction set use whole vectors.
#pragma once

#include <cstddef>

namespace hanbetsu {

/// Lanes in the widest vector of any instruction set. Buffers that tiles work on are padded to it.
template <class T>
inline constexpr std::size_t max_lanes = 64 / sizeof(T);

inline constexpr std::size_t cache_line = 64;

// Tile sources use these too, so they must never become symbols of their own.
[[gnu::always_inline]] constexpr std::size_t divide_up(std::size_t n, std::size_t step) {
  return (n + step - 1) / step;
}

[[gnu::always_inline]] constexpr std::size_t round_up(std::size_t n, std::size_t step) {
  return divide_up(n, step) * step;
}

/// How far element `index` lies from the first.
[[gnu::always_inline]] constexpr std::ptrdiff_t offset(std::size_t index, std::ptrdiff_t stride) {
  return static_cast<std::ptrdiff_t>(index) * stride;
}

struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard, gnu::always_inline]] constexpr std::size_t size() const { return end - begin; }
};

}  // namespace hanbetsu
