// Labels and names as Python holds them.
#pragma once

#include <pybind11/numpy.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace hanbetsu::bindings {

namespace py = pybind11;

/// str() of each item, as UTF-8. None gives no texts.
std::vector<std::string> texts_of(py::handle items);

/// labels[classes], for a 1-D array of labels of any type.
py::array labels_at(const py::array& labels, std::span<const std::int32_t> classes);

}  // namespace hanbetsu::bindings
