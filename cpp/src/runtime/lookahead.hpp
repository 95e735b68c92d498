// Reading ahead while a tile computes.
//
// A pass that copies a block and then multiplies it leaves memory idle during the product. So the product's
// inner loop asks for the next block, a few bytes a step.
#pragma once

#include <cstddef>

#include "runtime/prefetch.hpp"
#include "runtime/range.hpp"

namespace hanbetsu {

/// Runs of memory, to be asked for in order. The default asks for nothing.
struct Lookahead {
  const std::byte* const* runs = nullptr;
  std::size_t count = 0;
  std::size_t run_bytes = 1;
  double rate = 0;  ///< Bytes for each product of two numbers.
  double due = 0;   ///< Bytes that should have been asked for by now.
  std::size_t asked = 0;

  /// What one loop asks for: an address, and how far each step moves it.
  struct Stream {
    const std::byte* address;
    std::size_t step;

    [[gnu::always_inline]] void operator()() {
      prefetch<Cache::second>(address);
      address += step;
    }
  };

  /// Asks for all of the runs in the course of this many products.
  static Lookahead over(const std::byte* const* runs, std::size_t count, std::size_t run_bytes,
                        std::size_t products) {
    return {runs, count, run_bytes, static_cast<double>(count * run_bytes) / static_cast<double>(products)};
  }

  /// Leaves this many products' share to another copy.
  void skip(std::size_t products) {
    due += rate * static_cast<double>(products);
    asked = static_cast<std::size_t>(due);
  }

  /// For a loop of `steps` steps with this many products each. It stays in one run, and later loops catch up.
  [[gnu::always_inline]] Stream take(std::size_t steps, std::size_t products) {
    if (asked >= count * run_bytes) return {reinterpret_cast<const std::byte*>(this), 0};
    due += rate * static_cast<double>(steps * products);
    const std::size_t run = asked / run_bytes;
    const std::size_t within = asked % run_bytes;
    std::size_t bytes = static_cast<std::size_t>(due) - asked;
    if (bytes > run_bytes - within) bytes = run_bytes - within;
    if (bytes > steps * cache_line) bytes = steps * cache_line;
    asked += bytes;
    return {runs[run] + within, divide_up(bytes, steps)};
  }
};

}  // namespace hanbetsu
