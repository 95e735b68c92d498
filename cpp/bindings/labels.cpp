#include "labels.hpp"

#include <algorithm>

#include "areas.hpp"
#include "arrow.hpp"
#include "hanbetsu/labels.hpp"
#include "objects.hpp"
#include "table.hpp"

namespace hanbetsu::bindings {
namespace {

constexpr double work_per_label = 10;

void check_one_axis(const py::array& array) {
  if (array.ndim() != 1) throw py::type_error("Expected a 1-D array of labels.");
}

Array<py::ssize_t> as_indices(const std::vector<std::size_t>& rows) {
  Array<py::ssize_t> indices(std::ssize(rows));
  std::ranges::copy(rows, indices.mutable_data());
  return indices;
}

template <class Labels, class... Name>
std::vector<std::size_t> encode(const Labels& labels, std::span<std::int32_t> classes, Name... name) {
  return released_if_long(work_per_label * static_cast<double>(classes.size()),
                          [&] { return encode_labels(labels, classes, name...); });
}

TextColumn fixed_width_texts(const py::array& labels) {
  check_one_axis(labels);
  const auto bytes = [first = static_cast<const char*>(labels.data()), stride = labels.strides()[0],
                      width = static_cast<std::size_t>(labels.itemsize())](std::size_t row) {
    return std::string_view(first + static_cast<py::ssize_t>(row) * stride, width);
  };
  return {static_cast<std::size_t>(labels.size()), bytes, labels.dtype().kind() == 'U'};
}

// A row that holds each class, and each row's class.
py::tuple encode_array(const py::array& labels, std::string_view name) {
  Array<std::int32_t> codes(labels.size());
  const char kind = labels.dtype().kind();
  const std::vector<std::size_t> holders = kind == 'U' || kind == 'S'
                                               ? encode(fixed_width_texts(labels), mutable_span_of(codes))
                                               : encode(column_of(labels), mutable_span_of(codes), name);
  return py::make_tuple(as_indices(holders), codes);
}

// For each class of the chunk's rows, the place of its label among the chunk's texts.
std::vector<std::size_t> encode_chunk(const TextChunk& chunk, std::span<std::int32_t> classes) {
  if (!chunk.indices) return encode(chunk.texts, classes);
  const py::array& indices = *chunk.indices;
  const auto used = indices[as_indices(encode(column_of(indices), classes))].cast<Array<std::size_t>>();
  if (std::ranges::max(span_of(used)) >= chunk.texts.size) {
    throw InvalidInput("The Arrow column is damaged: a row has no category. Build it again.");
  }
  return {used.data(), used.data() + used.size()};
}

py::object encode_arrow(const py::capsule& stream) {
  const ArrowTexts column(stream);
  if (!column.holds_text()) return py::none();
  Array<std::int32_t> codes(static_cast<py::ssize_t>(column.size()));
  std::span<std::int32_t> rest = mutable_span_of(codes);
  ObjectNumbers numbers;
  for (const TextChunk& chunk : column.chunks()) {
    const std::span classes = rest.first(chunk.indices ? py::len(*chunk.indices) : chunk.texts.size);
    std::vector<std::int32_t> renumbered;
    for (const std::size_t place : encode_chunk(chunk, classes)) {
      renumbered.push_back(numbers.of(py::str(chunk.texts.bytes(place))));
    }
    if (column.chunks().size() > 1 || numbers.size() < renumbered.size()) {
      renumber_classes(classes, renumbered);
    }
    rest = rest.subspan(classes.size());
  }
  return py::make_tuple(numbers.distinct(), codes);
}

// NumPy would first clear a new array of text, on one thread.
py::array room_for(const py::dtype& type, py::ssize_t size) {
  constexpr py::ssize_t few_bytes = 1 << 20;
  if (type.kind() != 'U' || size * type.itemsize() < few_bytes) return {type, size};
  const Array<std::uint8_t> bytes(size * type.itemsize());
  return {type, size, bytes.data(), bytes};
}

}  // namespace

std::vector<std::string> texts_of(py::handle items) {
  std::vector<std::string> texts;
  if (items.is_none()) return texts;
  for (const py::handle item : items) {
    PyObject* bytes = PyUnicode_AsEncodedString(py::str(item).ptr(), "utf-8", "backslashreplace");
    if (bytes == nullptr) throw py::error_already_set();
    texts.emplace_back(py::reinterpret_steal<py::bytes>(bytes));
  }
  return texts;
}

py::array labels_at(const py::array& labels, std::span<const std::int32_t> classes) {
  check_one_axis(labels);
  const py::array packed =
      (labels.flags() & py::array::c_style) != 0 ? labels : py::array(labels.attr("copy")());
  py::array taken = room_for(packed.dtype(), std::ssize(classes));
  decode_labels({static_cast<const std::byte*>(packed.data()), static_cast<std::size_t>(packed.nbytes())},
                static_cast<std::size_t>(packed.itemsize()), classes,
                {static_cast<std::byte*>(taken.mutable_data()), static_cast<std::size_t>(taken.nbytes())});
  if (packed.dtype().kind() == 'O') {
    for (PyObject* item : std::span(static_cast<PyObject**>(taken.mutable_data()), classes.size())) {
      Py_XINCREF(item);
    }
  }
  return taken;
}

void register_labels(py::module_& module) {
  module.def("encode_array", &encode_array);
  module.def("encode_arrow", &encode_arrow);
  module.def("encode_objects", &encode_objects);
  module.def("renumber_classes", [](Array<std::int32_t> codes, const Array<std::int32_t>& numbers) {
    renumber_classes(mutable_span_of(codes), span_of(numbers));
  });
  module.def(
      "drop_weightless_classes", [](Array<std::int32_t> codes, std::size_t n_classes, py::handle weights) {
        return as_indices(drop_weightless_classes(mutable_span_of(codes), n_classes, weights_of(weights)));
      });
}

}  // namespace hanbetsu::bindings
