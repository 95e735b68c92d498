// Running the core without Python's lock, while still answering Ctrl-C.
#pragma once

#include <pybind11/pybind11.h>

#include <optional>

#include "hanbetsu/errors.hpp"
#include "hanbetsu/runtime.hpp"

namespace hanbetsu::bindings {

namespace py = pybind11;

/// Returns work(), which must not touch Python objects. If a signal handler raises, so does this.
template <class Work>
auto released(const Work& work) {
  std::optional<py::error_already_set> raised;
  const auto signalled = [&raised] {
    const py::gil_scoped_acquire lock;
    if (PyErr_CheckSignals() != 0) raised.emplace();
    return raised.has_value();
  };
  const auto run = [&] {
    const py::gil_scoped_release unlock;
    const InterruptScope scope(signalled);
    return work();
  };
  try {
    return run();
  } catch (...) {
    if (raised) throw *raised;
    throw;
  }
}

}  // namespace hanbetsu::bindings
