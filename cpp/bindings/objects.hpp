// Labels that are Python objects.
#pragma once

#include <pybind11/pybind11.h>

#include <cstddef>
#include <cstdint>

namespace hanbetsu::bindings {

namespace py = pybind11;

/// Numbers objects in the order in which they are first shown. Equal ones share a number.
class ObjectNumbers {
 public:
  std::int32_t of(const py::object& label);

  [[nodiscard]] std::size_t size() const { return numbers_.size(); }
  [[nodiscard]] py::list distinct() const { return {numbers_}; }

 private:
  py::dict numbers_;
};

/// The distinct objects of a list or a 1-D array, in any order, and each row's place among them.
py::tuple encode_objects(const py::sequence& labels);

}  // namespace hanbetsu::bindings
