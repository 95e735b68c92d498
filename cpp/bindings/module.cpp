#include "areas.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace hanbetsu::bindings;
  module.doc() = "The compiled core of hanbetsu. Not a public interface.";
  register_runtime(module);
  register_table(module);
  register_labels(module);
  register_model(module);
}
