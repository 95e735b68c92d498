#include "runtime/interrupt.hpp"

#include <utility>

#include "hanbetsu/errors.hpp"

namespace hanbetsu {
namespace {

// Asking may mean waiting for Python's lock, so it is done only as often as a person could notice.
constexpr std::chrono::milliseconds poll_interval{50};

}  // namespace

InterruptScope*& current_interrupt_scope() {
  thread_local InterruptScope* scope = nullptr;
  return scope;
}

InterruptScope::InterruptScope(std::function<bool()> should_stop)
    : should_stop_(std::move(should_stop)),
      outer_(std::exchange(current_interrupt_scope(), this)),
      owner_(std::this_thread::get_id()),
      next_poll_(std::chrono::steady_clock::now() + poll_interval) {}

InterruptScope::~InterruptScope() { current_interrupt_scope() = outer_; }

bool InterruptScope::stopped() {
  if (stopped_) return true;
  if (std::this_thread::get_id() != owner_ || std::chrono::steady_clock::now() < next_poll_) return false;
  stopped_ = should_stop_();
  next_poll_ = std::chrono::steady_clock::now() + poll_interval;
  return stopped_;
}

void check_interrupt() {
  InterruptScope* scope = current_interrupt_scope();
  if (scope != nullptr && scope->stopped()) throw Interrupted();
}

}  // namespace hanbetsu
