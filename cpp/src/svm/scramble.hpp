// The source of every order that should look random and yet be the same on each run.
#pragma once

#include <cstdint>

namespace hanbetsu::svm {

/// A well-mixed function of `x` that maps 0 to 0. Tiles use it, so it must never become a symbol.
[[gnu::always_inline]] constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 32)) * 0x9E3779B97F4A7C15U;
  x = (x ^ (x >> 29)) * 0xD6E8FEB86659FD93U;
  return x ^ (x >> 32);
}

}  // namespace hanbetsu::svm
