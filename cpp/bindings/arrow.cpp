#include "arrow.hpp"

#include <string>
#include <string_view>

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
auto between_offsets(const ArrowArray& array) {
  return [offsets = static_cast<const Offset*>(array.buffers[1]) + array.offset,
          bytes = static_cast<const char*>(array.buffers[2])](std::size_t row) {
    return std::string_view(bytes + offsets[row], static_cast<std::size_t>(offsets[row + 1] - offsets[row]));
  };
}

auto in_views(const ArrowArray& array) {
  return [views = static_cast<const View*>(array.buffers[1]) + array.offset,
          buffers = array.buffers + 2](std::size_t row) -> std::string_view {
    const View& view = views[row];
    const auto size = static_cast<std::size_t>(view.size);
    if (size <= most_inline_bytes) return {reinterpret_cast<const char*>(&view.prefix), size};
    return {static_cast<const char*>(buffers[view.buffer]) + view.offset, size};
  };
}

bool is_text(std::string_view format) { return format == "u" || format == "U" || format == "vu"; }

TextColumn texts_in(const ArrowArray& array, std::string_view format) {
  const auto size = static_cast<std::size_t>(array.length);
  if (format == "u") return {size, between_offsets<std::int32_t>(array)};
  if (format == "U") return {size, between_offsets<std::int64_t>(array)};
  return {size, in_views(array)};
}

py::array indices_in(const ArrowArray& array, const char* format) {
  // NumPy's names for the integers that Arrow calls by the letters above them.
  constexpr std::string_view arrow_letters = "cCsSiIlL";
  constexpr std::string_view numpy_letters = "bBhHiIqQ";
  const py::dtype type(std::string(1, numpy_letters.at(arrow_letters.find(format[0]))));
  const char* first = static_cast<const char*>(array.buffers[1]) + array.offset * type.itemsize();
  return {type, array.length, first, py::none()};  // With a base, it is not copied.
}

}  // namespace

ArrowTexts::ArrowTexts(const py::capsule& stream) {
  auto* source = static_cast<ArrowStream*>(PyCapsule_GetPointer(stream.ptr(), "arrow_array_stream"));
  if (source == nullptr) throw py::error_already_set();
  Owned<ArrowSchema> schema;
  check(source->get_schema(source, &schema));
  const std::string_view format = (schema.dictionary != nullptr ? *schema.dictionary : schema).format;
  holds_text_ = is_text(format);
  while (holds_text_) {
    ArrowArray& array = owners_.emplace_back();
    check(source->get_next(source, &array));
    if (array.release == nullptr) break;
    if (array.length == 0) continue;
    size_ += static_cast<std::size_t>(array.length);
    if (array.dictionary == nullptr) {
      chunks_.push_back({texts_in(array, format), {}});
    } else {
      chunks_.push_back({texts_in(*array.dictionary, format), indices_in(array, schema.format)});
      holds_text_ = array.dictionary->null_count == 0;
    }
  }
}

}  // namespace hanbetsu::bindings
