// A value that is made on first use.
#pragma once

#include <atomic>
#include <memory>

namespace hanbetsu {

/// There is no lock to be caught in by a fork or an interrupt: threads that race each make it, and one wins.
template <class T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy&) = delete;
  Lazy& operator=(const Lazy&) = delete;
  ~Lazy() { delete value_.load(); }

  template <class Make>
  const T& get(const Make& make) const {
    const T* existing = value_;
    if (existing != nullptr) return *existing;
    auto fresh = std::make_unique<const T>(make());
    return value_.compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
  }

 private:
  mutable std::atomic<const T*> value_ = nullptr;
};

}  // namespace hanbetsu
