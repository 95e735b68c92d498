#include "arrow.hpp"

#include <algorithm>

#include "hanbetsu/errors.hpp"

namespace hanbetsu::bindings {
namespace {

struct ArrowStream {
  int (*get_schema)(ArrowStream*, ArrowSchema*);
  int (*get_next)(ArrowStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowStream*);
  void (*release)(ArrowStream*);
  void* private_data;
};

// A string of up to 12 bytes lies in the view itself, from `prefix` on.
struct View {
  std::int32_t size;
  std::int32_t prefix;
  std::int32_t buffer;
  std::int32_t offset;
};
constexpr std::size_t most_inline_bytes = 12;

void check(int status) {
  if (status != 0) throw InvalidInput("The Arrow column could not be read. Pass it as a NumPy array.");
}

template <class Offset>
std::string_view between_offsets(const ArrowArray& chunk, std::size_t index) {
  const auto* offsets = static_cast<const Offset*>(chunk.buffers[1]) + index;
  return {static_cast<const char*>(chunk.buffers[2]) + offsets[0],
          static_cast<std::size_t>(offsets[1] - offsets[0])};
}

std::string_view in_view(const ArrowArray& chunk, std::size_t index) {
  const View& view = static_cast<const View*>(chunk.buffers[1])[index];
  const auto size = static_cast<std::size_t>(view.size);
  if (size <= most_inline_bytes) return {reinterpret_cast<const char*>(&view) + offsetof(View, prefix), size};
  return {static_cast<const char*>(chunk.buffers[2 + view.buffer]) + view.offset, size};
}

}  // namespace

ArrowTexts::ArrowTexts(const pybind11::capsule& stream) {
  auto* source = static_cast<ArrowStream*>(PyCapsule_GetPointer(stream.ptr(), "arrow_array_stream"));
  if (source == nullptr) throw pybind11::error_already_set();
  Owned<ArrowSchema> schema;
  check(source->get_schema(source, &schema));
  const std::string_view format = schema.format;
  if (format == "u") layout_ = Layout::offsets32;
  if (format == "U") layout_ = Layout::offsets64;
  if (format == "vu") layout_ = Layout::views;
  while (layout_) {
    ArrowArray& chunk = owners_.emplace_back();
    check(source->get_next(source, &chunk));
    if (chunk.release == nullptr) break;
    chunks_.push_back(&chunk);
    ends_.push_back(size() + static_cast<std::size_t>(chunk.length));
  }
}

std::string_view ArrowTexts::operator[](std::size_t row) const {
  const auto number = static_cast<std::size_t>(std::ranges::upper_bound(ends_, row) - ends_.begin());
  const ArrowArray& chunk = *chunks_[number];
  const std::size_t index = row + static_cast<std::size_t>(chunk.offset + chunk.length) - ends_[number];
  if (layout_ == Layout::views) return in_view(chunk, index);
  return layout_ == Layout::offsets64 ? between_offsets<std::int64_t>(chunk, index)
                                      : between_offsets<std::int32_t>(chunk, index);
}

}  // namespace hanbetsu::bindings
