#include "areas.hpp"

// threadpoolctl tells this library from others named _core by a symbol.
extern "C" PYBIND11_EXPORT void hanbetsu_python_module() {}

PYBIND11_MODULE(_core, module) {
  using namespace hanbetsu::bindings;
  module.doc() = "The compiled core of hanbetsu. Not a public interface.";
  register_runtime(module);
  register_table(module);
  register_labels(module);
  register_model(module);
  register_svm(module);
  register_discriminant(module);
  register_formula(module);
  register_metrics(module);
}
