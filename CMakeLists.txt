cmake_minimum_required(VERSION 3.21)

file(STRINGS pyproject.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(hanbetsu VERSION ${version} LANGUAGES C CXX
        DESCRIPTION "Discriminant analysis, kernel SVMs and ROC statistics")

if(MSVC)
  message(FATAL_ERROR "hanbetsu is written with the vector types of GCC and Clang. On Windows, install LLVM and "
                      "set CC=clang, CXX=clang++ and CMAKE_GENERATOR=Ninja.")
endif()

option(BUILD_SHARED_LIBS "Build a shared library, not a static one" OFF)
option(HANBETSU_TESTS "Build the native tests" OFF)
option(HANBETSU_PYTHON "Build the Python extension module" OFF)
option(HANBETSU_EMULATE_AVX512 "Build the AVX-512 tiles from AVX2 instructions, to test them on any CPU" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
string(REGEX MATCH "-fsanitize" sanitized "${CMAKE_CXX_FLAGS}")

find_package(Threads REQUIRED)
include(cpp/cmake/eigen.cmake)

add_subdirectory(cpp)

if(HANBETSU_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
