// A column of strings, or of categories that are strings, from any library that speaks Arrow's C stream
// interface, read in place.
#pragma once

#include <pybind11/numpy.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "hanbetsu/labels.hpp"

namespace hanbetsu::bindings {

namespace py = pybind11;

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

/// The rows are the texts themselves, or else indices of them.
struct TextChunk {
  TextColumn texts;
  std::optional<py::array> indices;
};

class ArrowTexts {
 public:
  /// `stream` is what `__arrow_c_stream__` returns, for a column without nulls.
  explicit ArrowTexts(const py::capsule& stream);

  /// False for a column of any other type.
  [[nodiscard]] bool holds_text() const { return holds_text_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const std::vector<TextChunk>& chunks() const { return chunks_; }

 private:
  bool holds_text_ = false;
  std::size_t size_ = 0;
  std::deque<Owned<ArrowArray>> owners_;
  std::vector<TextChunk> chunks_;
};

}  // namespace hanbetsu::bindings
