#include "hanbetsu/runtime.hpp"

#include "areas.hpp"

namespace hanbetsu::bindings {

void register_runtime(py::module_& module) {
  using namespace py::literals;
  module.def("set_num_threads", &set_num_threads, "count"_a,
             "Cap the threads that one call may use. Results do not depend on it.");
  module.def("get_num_threads", &get_num_threads, "The most threads that one call may use.");
  module.def(
      "build_info",
      [] {
        const BuildInfo info = build_info();
        return py::dict("simd"_a = info.simd, "threads"_a = info.threads, "eigen"_a = info.eigen,
                        "version"_a = info.version);
      },
      "The instruction set and threads in use, and the versions of Eigen and hanbetsu.");
}

}  // namespace hanbetsu::bindings
