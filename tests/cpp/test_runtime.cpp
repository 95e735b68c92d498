// The thread pool, with more threads than most machines have cores.
#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <thread>

#include "runtime/parallel.hpp"
#include "support.hpp"

namespace hanbetsu::testing {
namespace {

bool nested_loops_visit_each_cell_once() {
  constexpr std::size_t side = 24;
  std::vector<int> visits(side * side);
  parallel_for(side, parallel_work, [&](std::size_t i) {
    parallel_for(side, parallel_work, [&](std::size_t j) { ++visits[i * side + j]; });
  });
  return std::ranges::count(visits, 1) == side * side;
}

TEST_CASE("several threads may run nested loops at once") {
  const ThreadLimit limit(5);
  std::atomic<int> right = 0;
  std::vector<std::thread> callers(3);
  for (std::thread& caller : callers) {
    caller = std::thread([&] {
      for (int round = 0; round < 20; ++round) right += nested_loops_visit_each_cell_once();
    });
  }
  for (std::thread& caller : callers) caller.join();
  CHECK(right == 60);
}

TEST_CASE("the lowest failing task's exception is the one rethrown") {
  const ThreadLimit limit(5);
  const auto fail_from_ten = [](std::size_t task) {
    if (task >= 10) throw std::runtime_error(std::to_string(task));
  };
  for (int round = 0; round < 20; ++round)
    CHECK_THROWS_WITH(parallel_for(100, parallel_work, fail_from_ten), "10");
}

TEST_CASE("an interrupt ends a loop and leaves the pool usable") {
  const ThreadLimit limit(3);
  {
    const InterruptScope scope([] { return true; });
    const auto nap = [](std::size_t) { std::this_thread::sleep_for(std::chrono::milliseconds(1)); };
    CHECK_THROWS_AS(parallel_for(100'000, parallel_work, nap), Interrupted);
  }
  CHECK(nested_loops_visit_each_cell_once());
}

}  // namespace
}  // namespace hanbetsu::testing
