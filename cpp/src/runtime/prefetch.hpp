// Asking for memory before it is read.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/range.hpp"

namespace hanbetsu {

enum class Cache : std::uint8_t { second = 2, first = 3 };

/// Asks for as many cache lines as Count values fill. The address need not be valid.
template <Cache Level = Cache::first, std::size_t Count = 1, class T>
[[gnu::always_inline]] inline void prefetch(const T* first) {
#pragma GCC unroll 16
  for (std::size_t byte = 0; byte < Count * sizeof(T); byte += cache_line)
    __builtin_prefetch(reinterpret_cast<const std::byte*>(first) + byte, 0, static_cast<int>(Level));
  asm volatile("");  // Or GCC drops the calls of a function that does nothing else.
}

}  // namespace hanbetsu
