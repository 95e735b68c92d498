// How many threads a call may use.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include "hanbetsu/runtime.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

constexpr int most_threads = 1024;

long usable_cpus() {
  long cpus = static_cast<long>(std::thread::hardware_concurrency());
#ifdef __linux__
  cpu_set_t affinity;
  if (sched_getaffinity(0, sizeof affinity, &affinity) == 0) cpus = CPU_COUNT(&affinity);
  long quota = 0;  // A container's share of the machine.
  long period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
    cpus = std::min(cpus, (quota + period - 1) / period);
  }
#endif
  return cpus;
}

int default_threads() {
  long threads = usable_cpus();
  if (const char* text = std::getenv("OMP_NUM_THREADS")) {
    if (const long cap = std::strtol(text, nullptr, 10); cap > 0) threads = std::min(threads, cap);
  }
  return static_cast<int>(std::clamp<long>(threads, 1, most_threads));
}

std::atomic<int> chosen_threads = 0;  // 0 until first asked for.

}  // namespace

void set_num_threads(int count) {
  if (count < 1 || count > most_threads) {
    refuse("The number of threads must be from 1 to ", most_threads, ", not ", count, ".");
  }
  chosen_threads = count;
}

int get_num_threads() {
  int count = chosen_threads;
  if (count == 0) chosen_threads.compare_exchange_strong(count, default_threads());
  return chosen_threads;
}

}  // namespace hanbetsu
