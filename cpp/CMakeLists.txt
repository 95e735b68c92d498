include(cmake/tiles.cmake)

# What every source of the core is compiled with. Products are fused only where the code says `fma`,
# so that a row scores the same bits alone and in a batch.
add_library(hanbetsu_settings INTERFACE)
target_include_directories(hanbetsu_settings INTERFACE include src)
target_link_libraries(hanbetsu_settings INTERFACE Eigen3::Eigen)
target_compile_definitions(hanbetsu_settings INTERFACE EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY)
target_compile_options(hanbetsu_settings INTERFACE -Wall -Wextra -ffp-contract=off -fno-math-errno)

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
hanbetsu_add_tiles(hanbetsu ${tile_sources})

if(HANBETSU_PYTHON)
  add_subdirectory(bindings)
endif()
