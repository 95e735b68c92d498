// Working memory, aligned for the widest vector and left uninitialised.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

namespace hanbetsu {

struct FreeAligned {
  void operator()(void* memory) const;
};

/// Makes touching a large block for the first time several times cheaper.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// Does that too.
void* allocate_aligned(std::size_t count, std::size_t element_size);

template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size)
      : data_(static_cast<T*>(allocate_aligned(size, sizeof(T)))), size_(size) {}
  Buffer(std::size_t size, T value) : Buffer(size) { std::uninitialized_fill_n(data(), size, value); }

  [[nodiscard]] std::size_t size() const { return size_; }
  T* data() { return data_.get(); }
  [[nodiscard]] const T* data() const { return data_.get(); }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size_; }

 private:
  std::unique_ptr<T, FreeAligned> data_;
  std::size_t size_ = 0;
};

/// Has the system map a new block's pages, each by one thread. For work that would touch them all at once:
/// threads would then wait on the same pages, and could not be interrupted meanwhile.
void touch_pages(std::span<std::byte> block);

void* push_scratch(std::size_t bytes);
void pop_scratch();
/// Sets up this thread's stack of buffers now, and not on first use.
void claim_scratch();

/// A local variable's worth of memory from this thread's stack of buffers: no allocation once warm.
template <class T>
class Scratch {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit Scratch(std::size_t size) : data_(static_cast<T*>(push_scratch(size * sizeof(T)))) {}
  ~Scratch() { pop_scratch(); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] T* data() const { return data_; }
  T& operator[](std::size_t index) const { return data_[index]; }

 private:
  T* data_;
};

}  // namespace hanbetsu
