// A column of strings from any library that speaks Arrow's C stream interface, read in place.
#pragma once

#include <pybind11/pybind11.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

namespace hanbetsu::bindings {

// These two have the layout that the Arrow C data interface fixes.
struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

/// Hands an Arrow structure back to the library that filled it.
template <class Structure>
struct Owned : Structure {
  Owned() : Structure{} {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
};

class ArrowTexts {
 public:
  /// `stream` is what `__arrow_c_stream__` returns, for a column without nulls.
  explicit ArrowTexts(const pybind11::capsule& stream);

  /// False, and no rows, for a column of any other type.
  [[nodiscard]] bool holds_text() const { return layout_.has_value(); }
  [[nodiscard]] std::size_t size() const { return ends_.empty() ? 0 : ends_.back(); }
  [[nodiscard]] std::string_view operator[](std::size_t row) const;

 private:
  enum class Layout : std::uint8_t { offsets32, offsets64, views };

  std::optional<Layout> layout_;
  std::deque<Owned<ArrowArray>> owners_;
  std::vector<const ArrowArray*> chunks_;
  std::vector<std::size_t> ends_;
};

}  // namespace hanbetsu::bindings
