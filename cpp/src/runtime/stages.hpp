// Loops that write where their data say, as counting and dealing out do.
//
// Many hosts and sandboxes forbid a read to overtake a write whose address is not yet known (against
// speculative store bypass). Such a loop then waits for the cache at every step. Reading for several steps
// before writing for any of them shares that wait.
#pragma once

#include <cstddef>
#include <utility>

namespace hanbetsu {

template <std::size_t... N, class Stage, class... Later>
[[gnu::always_inline]] inline void run_stages(std::index_sequence<N...> steps, std::size_t first,
                                              const Stage& stage, const Later&... later) {
  if constexpr (sizeof...(Later) == 0) {
    (stage(first + N), ...);
  } else {
    const decltype(stage(first)) results[] = {stage(first + N)...};
    [&](const auto& next, const auto&... rest) __attribute__((always_inline)) {
      run_stages(
          steps, first,
          [&](std::size_t i) __attribute__((always_inline)) { return next(i, results[i - first]); }, rest...);
    }(later...);
  }
}

/// For each i from `begin` up to `end`, calls the first stage with i, and each later one with i and the
/// result of the one before. Every stage takes the steps in order, but may be a few steps ahead of the next.
template <std::size_t Steps = 4, class... Stages>
[[gnu::always_inline]] inline void in_stages(std::size_t begin, std::size_t end, const Stages&... stages) {
  for (; begin + Steps <= end; begin += Steps)
    run_stages(std::make_index_sequence<Steps>{}, begin, stages...);
  for (; begin < end; ++begin) run_stages(std::index_sequence<0>{}, begin, stages...);
}

}  // namespace hanbetsu
