// Only this thread may hash and compare objects, which is slow. So all threads first group the rows that are
// plainly equal, by address or by a string's bytes, while this one keeps Python's lock so that none changes.
#include "objects.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <string_view>

#include "hanbetsu/labels.hpp"
#include "table.hpp"

namespace hanbetsu::bindings {
namespace {

using Rows = std::vector<std::size_t>;

struct Objects {
  PyObject* const* items;
  std::size_t size;
  std::ptrdiff_t stride;

  PyObject* operator[](std::size_t row) const {
    PyObject* const item = items[static_cast<std::ptrdiff_t>(row) * stride];
    return item == nullptr ? Py_None : item;
  }
};

bool rows_share_objects(const Objects& labels) {
  std::array<PyObject*, 256> sample;
  const std::size_t size = std::min(sample.size(), labels.size);
  for (std::size_t i = 0; i < size; ++i) sample[i] = labels[i * (labels.size / size)];
  std::sort(sample.begin(), sample.begin() + size, std::less<>());
  return 4 * static_cast<std::size_t>(std::unique(sample.begin(), sample.begin() + size) - sample.begin()) <=
         3 * size;
}

// Bytes that only an equal str has, or nothing. Python keeps 1, 2 or 4 bytes a character and a final NUL, of
// which these take 0, 1 or 2 bytes to tell the three forms apart.
std::optional<std::string_view> own_bytes(PyObject* label) {
  if (!PyUnicode_CheckExact(label) || !PyUnicode_IS_COMPACT(label)) return {};
  const std::size_t width = PyUnicode_KIND(label);
  const std::string_view bytes(static_cast<const char*>(PyUnicode_DATA(label)),
                               static_cast<std::size_t>(PyUnicode_GET_LENGTH(label)) * width + width / 2);
  if (width == 1 && bytes.ends_with('\0')) return {};
  return bytes;
}

std::optional<Rows> group_strings(const Objects& labels, std::span<std::int32_t> groups) {
  if (!own_bytes(labels[0])) return {};
  std::atomic<bool> plain = true;
  const auto bytes = [&plain, labels](std::size_t row) {
    const std::optional<std::string_view> own = own_bytes(labels[row]);
    if (!own) plain.store(false, std::memory_order_relaxed);
    return own.value_or("");
  };
  Rows holders = encode_labels(TextColumn{labels.size, bytes}, groups);
  return plain ? std::optional(std::move(holders)) : std::nullopt;
}

// A row of each group, or nothing if grouping would not pay.
std::optional<Rows> group(const Objects& labels, std::span<std::int32_t> groups) {
  constexpr std::size_t least_rows = 256;
  if (labels.size < least_rows) return {};
  if (!rows_share_objects(labels)) return group_strings(labels, groups);
  return encode_labels(Column{static_cast<const void*>(labels.items), element_of<std::uintptr_t>(),
                              labels.size, labels.stride},
                       groups);
}

Objects items_of(const py::sequence& labels) {
  if (PyList_Check(labels.ptr())) return {PySequence_Fast_ITEMS(labels.ptr()), labels.size(), 1};
  const auto array = labels.cast<py::array>();
  if (!array.is(labels) || array.dtype().kind() != 'O' || array.ndim() != 1 ||
      array.strides()[0] % array.itemsize() != 0) {
    throw py::type_error("Expected a list or an aligned 1-D array of objects.");
  }
  return {static_cast<PyObject* const*>(array.data()), labels.size(), array.strides()[0] / array.itemsize()};
}

}  // namespace

std::int32_t ObjectNumbers::of(const py::object& label) {
  if (PyObject* found = PyDict_GetItemWithError(numbers_.ptr(), label.ptr())) {
    return static_cast<std::int32_t>(PyLong_AsLong(found));
  }
  if (PyErr_Occurred() != nullptr) throw py::error_already_set();
  const auto number = static_cast<std::int32_t>(size());
  numbers_[label] = number;
  return number;
}

py::tuple encode_objects(const py::sequence& labels) {
  constexpr std::size_t rows_between_polls = 1 << 16;
  Array<std::int32_t> codes(py::ssize_t_cast(labels.size()));
  const std::span<std::int32_t> classes = mutable_span_of(codes);
  const std::optional<Rows> holders = group(items_of(labels), classes);
  std::vector<std::int32_t> of_groups(holders ? holders->size() : 0);
  const std::span<std::int32_t> numbered = holders ? of_groups : classes;
  // Python's code runs from here on, and may change the labels, so each is fetched afresh.
  ObjectNumbers numbers;
  for (std::size_t i = 0; i < numbered.size(); ++i) {
    if (i % rows_between_polls == 0 && PyErr_CheckSignals() != 0) throw py::error_already_set();
    numbered[i] = numbers.of(labels[holders ? (*holders)[i] : i]);
  }
  if (numbers.size() < of_groups.size()) renumber_classes(classes, of_groups);
  return py::make_tuple(numbers.distinct(), codes);
}

}  // namespace hanbetsu::bindings
