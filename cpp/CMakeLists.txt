include(cmake/tiles.cmake)

# What every source of the core is compiled with. Products are fused only where the code says `fma`,
# so that a row scores the same bits alone and in a batch.
add_library(hanbetsu_settings INTERFACE)
target_include_directories(hanbetsu_settings INTERFACE include src)
target_link_libraries(hanbetsu_settings INTERFACE Eigen3::Eigen)
target_compile_definitions(hanbetsu_settings INTERFACE EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY)
target_compile_options(hanbetsu_settings INTERFACE -Wall -Wextra -ffp-contract=off -fno-math-errno)
# Lets the library's functions be inlined into each other although the code is position-independent.
target_compile_options(hanbetsu_settings INTERFACE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
set(tile_sources ${sources})
list(FILTER tile_sources INCLUDE REGEX "_tiles\\.cpp$")
list(FILTER sources EXCLUDE REGEX "_tiles\\.cpp$")

add_library(hanbetsu ${sources})
add_library(hanbetsu::hanbetsu ALIAS hanbetsu)
target_compile_features(hanbetsu PUBLIC cxx_std_20)
target_include_directories(hanbetsu PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(hanbetsu PRIVATE $<BUILD_INTERFACE:hanbetsu_settings> Threads::Threads)
target_compile_definitions(hanbetsu PRIVATE HANBETSU_VERSION="${PROJECT_VERSION}")
if(sanitized) # Elsewhere it would keep a compiler cache from sharing objects between builds.
  target_precompile_headers(hanbetsu PRIVATE <algorithm> <chrono> <cmath> <filesystem> <functional> <sstream>)
endif()
hanbetsu_add_tiles(hanbetsu ${tile_sources})
set_target_properties(hanbetsu PROPERTIES VERSION ${PROJECT_VERSION} WINDOWS_EXPORT_ALL_SYMBOLS ON
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# The pool's threads outlive dlclose, so their code must stay mapped.
target_link_options(hanbetsu PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)
if(CMAKE_CXX_SIMULATE_ID STREQUAL "MSVC") # Clang keeps __builtin_cpu_supports in its own runtime.
  target_link_options(hanbetsu PUBLIC --rtlib=compiler-rt)
endif()

if(HANBETSU_PYTHON)
  add_subdirectory(bindings)
else()
  include(cmake/install.cmake)
endif()
