// Threads, instruction sets and interruption.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <thread>

namespace hanbetsu {

/// Caps the threads that one call may use. Results do not depend on it.
void set_num_threads(int count);

/// The current cap. It starts at the CPUs that the process may use, or OMP_NUM_THREADS if that is lower.
int get_num_threads();

struct BuildInfo {
  std::string version;
  std::string eigen;
  std::string simd;  ///< "baseline", "avx2" or "avx512": the best that the CPU and HANBETSU_SIMD allow.
  int threads = 1;
};

BuildInfo build_info();

/// While it lives, long calls made by this thread ask `should_stop` about twenty times a second, always
/// from this thread, and throw Interrupted once it returns true. `should_stop` must not throw.
class InterruptScope {
 public:
  explicit InterruptScope(std::function<bool()> should_stop);
  ~InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

  /// Whether a stop has been asked for. Any thread may call it.
  bool stopped();

 private:
  std::function<bool()> should_stop_;
  InterruptScope* outer_;
  std::thread::id owner_;
  std::chrono::steady_clock::time_point next_poll_;
  std::atomic<bool> stopped_ = false;
};

}  // namespace hanbetsu
