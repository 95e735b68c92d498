#include "labels.hpp"

#include <array>
#include <cstring>

#include "areas.hpp"
#include "arrow.hpp"
#include "hanbetsu/labels.hpp"
#include "table.hpp"

namespace hanbetsu::bindings {
namespace {

constexpr double work_per_label = 10;

const char* item_at(const py::array& array, std::size_t index) {
  return static_cast<const char*>(array.data()) + static_cast<py::ssize_t>(index) * array.strides()[0];
}

void check_one_axis(const py::array& array) {
  if (array.ndim() != 1) throw py::type_error("Expected a 1-D array of labels.");
}

// With `size` a compile-time constant, each copy is one move.
template <class Index, class Size>
void copy_items(const py::array& from, std::span<const Index> indices, Size size, char* to) {
  const char* first = item_at(from, 0);
  const py::ssize_t stride = from.strides()[0];
  for (const Index index : indices) {
    std::memcpy(to, first + static_cast<py::ssize_t>(index) * stride, size);
    to += size;
  }
}

template <class Index>
py::array take(const py::array& from, std::span<const Index> indices) {
  check_one_axis(from);
  py::array taken(from.dtype(), static_cast<py::ssize_t>(indices.size()));
  auto* to = static_cast<char*>(taken.mutable_data());
  const auto size = static_cast<std::size_t>(from.itemsize());
  if (size == 8) {
    copy_items(from, indices, std::integral_constant<std::size_t, 8>{}, to);
  } else if (size == 4) {
    copy_items(from, indices, std::integral_constant<std::size_t, 4>{}, to);
  } else if (size == 1) {
    copy_items(from, indices, std::integral_constant<std::size_t, 1>{}, to);
  } else {
    copy_items(from, indices, size, to);
  }
  if (from.dtype().kind() == 'O') {
    for (PyObject* item : std::span(static_cast<PyObject**>(taken.mutable_data()), indices.size())) {
      Py_XINCREF(item);
    }
  }
  return taken;
}

TextColumn fixed_width_texts(const py::array& labels) {
  const auto bytes = [first = item_at(labels, 0), stride = labels.strides()[0],
                      width = static_cast<std::size_t>(labels.itemsize())](std::size_t row) {
    return std::string_view(first + static_cast<py::ssize_t>(row) * stride, width);
  };
  return {static_cast<std::size_t>(labels.size()), bytes, labels.dtype().kind() == 'U'};
}

py::tuple encode_array(const py::array& labels, std::string_view name) {
  check_one_axis(labels);
  Array<std::int32_t> codes(labels.size());
  const std::span<std::int32_t> classes = mutable_span_of(codes);
  const double work = work_per_label * static_cast<double>(classes.size());
  std::vector<std::size_t> holders;
  if (const char kind = labels.dtype().kind(); kind == 'U' || kind == 'S') {
    const TextColumn texts = fixed_width_texts(labels);
    holders = released_if_long(work, [&] { return encode_labels(texts, classes); });
  } else {
    const Column numbers = column_of(labels);
    holders = released_if_long(work, [&] { return encode_labels(numbers, classes, name); });
  }
  return py::make_tuple(take<std::size_t>(labels, holders), codes);
}

py::object encode_arrow(const py::capsule& stream) {
  const ArrowTexts texts(stream);
  if (!texts.holds_text()) return py::none();
  Array<std::int32_t> codes(static_cast<py::ssize_t>(texts.size()));
  const std::span<std::int32_t> classes = mutable_span_of(codes);
  const TextColumn column{texts.size(), [&texts](std::size_t row) { return texts[row]; }};
  const double work = work_per_label * static_cast<double>(classes.size());
  py::list distinct;
  for (const std::size_t row : released_if_long(work, [&] { return encode_labels(column, classes); })) {
    distinct.append(py::str(texts[row]));
  }
  return py::make_tuple(distinct, codes);
}

// Numbers Python objects in the order of their first appearance.
class ObjectNumbers {
 public:
  std::int32_t of(PyObject* label) {
    Recent& recent = recent_[(reinterpret_cast<std::uintptr_t>(label) / 16) % recent_.size()];
    if (recent.label.ptr() != label) {
      auto held = py::reinterpret_borrow<py::object>(label);
      recent.number = look_up(held);
      recent.label = std::move(held);
    }
    return recent.number;
  }

  [[nodiscard]] py::list distinct() const { return {numbers_}; }

 private:
  std::int32_t look_up(py::handle label) {
    if (PyObject* found = PyDict_GetItemWithError(numbers_.ptr(), label.ptr())) {
      return static_cast<std::int32_t>(PyLong_AsLong(found));
    }
    if (PyErr_Occurred() != nullptr) throw py::error_already_set();
    const auto number = static_cast<std::int32_t>(numbers_.size());
    numbers_[label] = number;
    return number;
  }

  // Rows mostly share a few objects, which their addresses find without hashing them.
  struct Recent {
    py::object label;
    std::int32_t number = 0;
  };
  std::array<Recent, 251> recent_;
  py::dict numbers_;
};

template <class LabelAt>
py::tuple number_objects(py::ssize_t size, const LabelAt& label_at) {
  constexpr std::size_t rows_between_polls = 1 << 16;
  Array<std::int32_t> codes(size);
  const std::span<std::int32_t> classes = mutable_span_of(codes);
  ObjectNumbers numbers;
  for (std::size_t row = 0; row < classes.size(); ++row) {
    if (row % rows_between_polls == 0 && PyErr_CheckSignals() != 0) throw py::error_already_set();
    classes[row] = numbers.of(label_at(row));
  }
  return py::make_tuple(numbers.distinct(), codes);
}

py::tuple encode_list(const py::list& labels) {
  return number_objects(PyList_Size(labels.ptr()), [&](std::size_t row) {
    PyObject* label = PyList_GetItem(labels.ptr(), static_cast<py::ssize_t>(row));
    if (label == nullptr) throw InvalidInput("The list of labels changed while it was being read.");
    return label;
  });
}

py::tuple encode_objects(const py::array& labels) {
  check_one_axis(labels);
  if (labels.dtype().kind() != 'O') throw py::type_error("Expected an array of objects.");
  return number_objects(labels.size(), [&](std::size_t row) {
    PyObject* label = nullptr;
    std::memcpy(static_cast<void*>(&label), item_at(labels, row), sizeof(PyObject*));
    return label == nullptr ? Py_None : label;
  });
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
  return take(labels, classes);
}

void register_labels(py::module_& module) {
  module.def("encode_array", &encode_array);
  module.def("encode_arrow", &encode_arrow);
  module.def("encode_objects", &encode_list).def("encode_objects", &encode_objects);
  module.def("renumber_classes", [](Array<std::int32_t> codes, const Array<std::int32_t>& numbers) {
    renumber_classes(mutable_span_of(codes), span_of(numbers));
  });
  module.def("drop_weightless_classes",
             [](const py::array& classes, Array<std::int32_t> codes, py::handle weights) {
               const auto n_classes = static_cast<std::size_t>(classes.size());
               return take<std::size_t>(
                   classes, drop_weightless_classes(mutable_span_of(codes), n_classes, weights_of(weights)));
             });
}

}  // namespace hanbetsu::bindings
