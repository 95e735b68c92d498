// Running the core without Python's lock, while still answering Ctrl-C.
#pragma once

#include <pybind11/pybind11.h>

#include <optional>

#include "hanbetsu/errors.hpp"
#include "hanbetsu/runtime.hpp"

namespace hanbetsu::bindings {

namespace py = pybind11;

/// Gives up Python's lock while it lives.
class Unlocked {
 public:
  Unlocked() : thread_(PyEval_SaveThread()) {}
  ~Unlocked() { PyEval_RestoreThread(thread_); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

  /// Runs Python's signal handlers, and returns what they raised.
  std::optional<py::error_already_set> handle_signals() {
    PyEval_RestoreThread(thread_);
    // A handler may call the core, which must not then ask for the lock that it holds.
    const InterruptScope deaf([] { return false; });
    std::optional<py::error_already_set> raised;
    if (PyErr_CheckSignals() != 0) raised.emplace();
    PyEval_SaveThread();
    return raised;
  }

 private:
  PyThreadState* thread_;
};

/// Returns work(), which must not touch Python objects. If a signal handler raises, so does this.
template <class Work>
auto released(const Work& work) {
  std::optional<py::error_already_set> raised;
  const auto run = [&] {
    Unlocked unlocked;
    const InterruptScope scope([&] { return (raised = unlocked.handle_signals()).has_value(); });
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
