#include "runtime/dispatch.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <string_view>

#include "hanbetsu/runtime.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

constexpr std::array<std::string_view, 3> level_names = {"baseline", "avx2", "avx512"};

SimdLevel cpu_level() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))) {
    return SimdLevel::baseline;
  }
#ifdef HANBETSU_EMULATE_AVX512
  return SimdLevel::avx512;
#else
  const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                    __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  return wide ? SimdLevel::avx512 : SimdLevel::avx2;
#endif
#else
  return SimdLevel::baseline;
#endif
}

SimdLevel allowed_level() {
  const char* name = std::getenv("HANBETSU_SIMD");
  if (name == nullptr || *name == '\0') return SimdLevel::avx512;
  const auto found = std::ranges::find(level_names, name) - level_names.begin();
  if (found == std::ssize(level_names)) {
    refuse("HANBETSU_SIMD is '", name, "'. Set it to baseline, avx2 or avx512, or unset it.");
  }
  return static_cast<SimdLevel>(found);
}

}  // namespace

SimdLevel simd_level() {
  static const SimdLevel level = std::min(cpu_level(), allowed_level());
  return level;
}

BuildInfo build_info() {
#ifdef EIGEN_VERSION_STRING
  const std::string eigen = EIGEN_VERSION_STRING;
#else
  const std::string eigen = std::to_string(EIGEN_WORLD_VERSION) + "." + std::to_string(EIGEN_MAJOR_VERSION) +
                            "." + std::to_string(EIGEN_MINOR_VERSION);
#endif
  return {HANBETSU_VERSION, eigen, std::string(level_names[static_cast<std::size_t>(simd_level())]),
          get_num_threads()};
}

}  // namespace hanbetsu
