// Python's arrays as the core's views, without a copy. With this header, a bound function can take a
// `const Table&` (what _input.read_table returns) or a `const Column&` (what _input.read_numbers returns).
#pragma once

#include <pybind11/numpy.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "hanbetsu/data.hpp"
#include "released.hpp"

namespace hanbetsu::bindings {

namespace py = pybind11;

/// A C-ordered array of T. As an argument, it converts whatever it is given.
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
std::span<const T> span_of(const Array<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class T>
std::span<T> mutable_span_of(Array<T>& array) {
  return {array.mutable_data(), static_cast<std::size_t>(array.size())};
}

/// A new array of the given shape that holds a copy of `values`.
template <class T>
Array<T> array_of(const std::vector<T>& values, py::array::ShapeContainer shape) {
  Array<T> array(std::move(shape));
  if (static_cast<std::size_t>(array.size()) != values.size()) throw std::logic_error("wrong array shape");
  std::ranges::copy(values, array.mutable_data());
  return array;
}

/// The same with one axis.
template <class T>
Array<T> flat(const std::vector<T>& values) {
  return array_of(values, {values.size()});
}

/// A copy, which Ctrl-C can stop. Out of memory it raises MemoryError, as py::bytes's constructor does not.
inline py::bytes bytes_of(std::span<const std::byte> bytes) {
  constexpr std::size_t piece = std::size_t{16} << 20;
  auto copy = py::reinterpret_steal<py::bytes>(PyBytes_FromStringAndSize(nullptr, std::ssize(bytes)));
  if (!copy) throw py::error_already_set();
  for (std::size_t done = 0; done < bytes.size(); done += piece) {
    std::memcpy(PyBytes_AS_STRING(copy.ptr()) + done, &bytes[done], std::min(piece, bytes.size() - done));
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  }
  return copy;
}

/// The element type of a plain ndarray of `dimensions` axes that the core can read in place.
std::optional<Element> element_of_array(py::handle source, int dimensions);

/// These two throw TypeError unless they can read `source` in place. The caller keeps it alive.
Column column_of(py::handle source);
/// What _input.read_weights returns: None gives no weights.
std::span<const double> weights_of(py::handle source);

/// A Table over a 2-D array, a list of 1-D arrays or a SciPy CSR matrix, which it keeps alive.
class BorrowedTable {
 public:
  explicit BorrowedTable(py::handle source);
  BorrowedTable(BorrowedTable&&) = default;

  [[nodiscard]] const Table& table() const { return table_; }

 private:
  void borrow_columns(py::handle source);
  void borrow_sparse(py::handle source);

  Table table_;
  std::vector<Column> columns_;
  py::object owner_;
};

/// released(work), unless so few floating-point operations would not pay for giving up Python's lock.
template <class Work>
auto released_if_long(double operations, const Work& work) {
  constexpr double some_microseconds = 2e5;
  return operations < some_microseconds ? work() : released(work);
}

}  // namespace hanbetsu::bindings

namespace pybind11::detail {

template <>
class type_caster<hanbetsu::Table> {
 public:
  static constexpr auto name = const_name("Table");
  template <class>
  using cast_op_type = const hanbetsu::Table&;

  bool load(handle source, bool /*convert*/) {
    borrowed_.emplace(source);
    return true;
  }
  operator const hanbetsu::Table&() const { return borrowed_->table(); }  // NOLINT

 private:
  std::optional<hanbetsu::bindings::BorrowedTable> borrowed_;
};

template <>
class type_caster<hanbetsu::Column> {
 public:
  PYBIND11_TYPE_CASTER(hanbetsu::Column, const_name("Column"));

  bool load(handle source, bool /*convert*/) {
    value = hanbetsu::bindings::column_of(source);
    return true;
  }
};

}  // namespace pybind11::detail
