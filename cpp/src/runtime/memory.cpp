#include "runtime/memory.hpp"

#include <cstdint>
#include <limits>
#include <new>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "runtime/parallel.hpp"
#include "runtime/range.hpp"

namespace hanbetsu {
namespace {

constexpr std::align_val_t vector_alignment{max_lanes<std::byte>};
// A thread keeps scratch buffers up to this size between calls.
constexpr std::size_t kept_scratch_bytes = std::size_t{8} << 20;

struct ScratchStack {
  std::vector<Buffer<std::byte>> buffers;
  std::size_t depth = 0;
};

thread_local ScratchStack scratch_stack;

}  // namespace

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr) {
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
}

void FreeAligned::operator()(void* memory) const { ::operator delete(memory, vector_alignment); }

void* allocate_aligned(std::size_t count, std::size_t element_size) {
  if (count > std::numeric_limits<std::ptrdiff_t>::max() / element_size) throw std::bad_alloc();
  void* memory = ::operator new(count * element_size, vector_alignment);
  prefer_huge_pages(memory, count * element_size);
  return memory;
}

void touch_pages(std::span<std::byte> block) {
  constexpr std::size_t page = 4096;
  constexpr std::size_t task_bytes = std::size_t{4} << 20;
  parallel_blocks(block.size(), task_bytes, 1, [&](Range part) {
    for (std::size_t i = part.begin; i < part.end; i += page) block[i] = {};
  });
}

void* push_scratch(std::size_t bytes) {
  ScratchStack& stack = scratch_stack;
  if (stack.depth == stack.buffers.size()) stack.buffers.emplace_back();
  Buffer<std::byte>& buffer = stack.buffers[stack.depth];
  if (buffer.size() < bytes) buffer = Buffer<std::byte>(bytes);
  ++stack.depth;
  return buffer.data();
}

void claim_scratch() { scratch_stack.depth = 0; }

void pop_scratch() {
  ScratchStack& stack = scratch_stack;
  Buffer<std::byte>& buffer = stack.buffers[--stack.depth];
  if (buffer.size() > kept_scratch_bytes) buffer = {};
}

}  // namespace hanbetsu
