// Loops over the thread pool.
//
// Tasks are claimed in order by whichever thread is free, the caller included. To get the same bits from
// any number of threads, cut the work by the data's shape alone, give each task its own output, and combine
// the outputs in task order. Loops may nest, and several threads may start loops at once.
#pragma once

#include <algorithm>
#include <cstddef>

#include "runtime/range.hpp"

namespace hanbetsu {

/// Below this many floating-point operations (some tens of microseconds), waking a thread does not pay.
inline constexpr double parallel_work = 1e6;

/// A borrowed callable of one task index.
struct TaskBody {
  const void* closure;
  void (*call)(const void* closure, std::size_t task);
};

void run_tasks(std::size_t count, bool threaded, TaskBody body);

/// Calls body(task) for each task below `count`. `work` is the rough total of floating-point operations:
/// small loops run inline. If tasks throw, the exception of the lowest one is rethrown.
template <class Body>
void parallel_for(std::size_t count, double work, const Body& body) {
  if (count == 1) {
    body(std::size_t{0});
    return;
  }
  run_tasks(count, work >= parallel_work, {&body, [](const void* closure, std::size_t task) {
                                             (*static_cast<const Body*>(closure))(task);
                                           }});
}

/// Calls body(Range) for each block of `block` indices below `size`.
template <class Body>
void parallel_blocks(std::size_t size, std::size_t block, double work_per_index, const Body& body) {
  parallel_for(divide_up(size, block), work_per_index * static_cast<double>(size),
               [&](std::size_t task) { body(Range{task * block, std::min(size, (task + 1) * block)}); });
}

}  // namespace hanbetsu
