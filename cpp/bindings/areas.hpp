// One registration function per area of the library.
#pragma once

#include <pybind11/pybind11.h>

namespace hanbetsu::bindings {

namespace py = pybind11;

void register_runtime(py::module_& module);
void register_table(py::module_& module);
void register_labels(py::module_& module);
void register_model(py::module_& module);
void register_svm(py::module_& parent);
void register_discriminant(py::module_& parent);
void register_formula(py::module_& module);
void register_metrics(py::module_& parent);

}  // namespace hanbetsu::bindings
