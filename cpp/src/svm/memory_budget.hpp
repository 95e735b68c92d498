// One allowance of memory for all the problems that are solved at once.
#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>

#include "runtime/interrupt.hpp"

namespace hanbetsu::svm {

class MemoryBudget {
 public:
  /// A problem's share shapes its arithmetic, so it depends on the number of problems and never on the
  /// number of threads. Problems wait their turn when the shares run out.
  MemoryBudget(double megabytes, std::size_t problems)
      : left_(static_cast<std::size_t>(std::min(megabytes, 1e9) * (1 << 20))),
        share_(left_ / std::min<std::size_t>(problems, 4)) {}

  [[nodiscard]] std::size_t share() const { return share_; }

  class Reservation {
   public:
    Reservation(MemoryBudget& budget, std::size_t bytes) : budget_(budget), bytes_(bytes) {
      while (!budget.take(bytes)) check_interrupt();
    }
    ~Reservation() { budget_.give_back(bytes_); }
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;

   private:
    MemoryBudget& budget_;
    std::size_t bytes_;
  };

 private:
  bool take(std::size_t bytes) {
    std::unique_lock lock(mutex_);
    if (!returned_.wait_for(lock, std::chrono::milliseconds(20), [&] { return left_ >= bytes; }))
      return false;
    left_ -= bytes;
    return true;
  }

  void give_back(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    left_ += bytes;
    returned_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable returned_;
  std::size_t left_;
  std::size_t share_;
};

}  // namespace hanbetsu::svm
