// When to try a Newton round in place of SMO.
//
// Newton costs far more a step and its step count does not grow with the conditioning, so either may win.
// It gets a turn once SMO has spent a multiple of what that turn would cost, and the multiple falls while
// Newton gains more per operation and rises while it does not. Operations are counted and never timed, so
// the result does not depend on the machine's load.
#pragma once

#include <algorithm>
#include <cstddef>

#include "svm/newton.hpp"

namespace hanbetsu::svm {

class NewtonSchedule {
 public:
  /// Blocks up to this size are allowed whatever the memory budget.
  static constexpr std::size_t small_block = 512;

  /// `largest` is the largest block that memory allows.
  explicit NewtonSchedule(std::size_t largest) : largest_(std::max(largest, small_block)) {}

  /// Room for all the free variables and some violators, as far as the present limit allows.
  [[nodiscard]] std::size_t block_size(std::size_t free) const {
    return std::min(limit_, free + free / 2 + 96);
  }
  static std::size_t most_steps(std::size_t size) { return 4 * size; }

  [[nodiscard]] bool due(std::size_t free, bool crawling) {
    if (!crawling) smo_work_ = 0;
    const std::size_t size = block_size(free);
    return smo_work_ > patience_ * (static_cast<double>(size) / 8 + 64) *
                           newton_step_work(size, std::min(free, size) + 8);
  }

  void record_smo(double gain, double work) {
    smo_work_ += work;
    recent_gain_ = recent_gain_ / 2 + gain;
    recent_work_ = recent_work_ / 2 + work;
  }

  void record_newton(std::size_t free, double gain, double work) {
    const bool won = gain * recent_work_ > recent_gain_ * work;
    const bool cramped = free + free / 8 > limit_ && limit_ < largest_;
    if (cramped) limit_ = std::min(largest_, 2 * limit_);
    if (won) {
      patience_ = std::max(patience_ / 8, least_patience);
    } else if (!cramped) {
      patience_ *= 2;
    }
    smo_work_ = 0;
  }

 private:
  static constexpr double least_patience = 1.0 / 64;

  std::size_t largest_;
  std::size_t limit_ = small_block;
  double patience_ = 2;
  double smo_work_ = 0;  // Since the last Newton round.
  double recent_gain_ = 0;
  double recent_work_ = 0;
};

}  // namespace hanbetsu::svm
