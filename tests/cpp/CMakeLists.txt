find_package(doctest REQUIRED)

add_library(test_settings INTERFACE)
target_link_libraries(test_settings INTERFACE hanbetsu hanbetsu_settings doctest::doctest Threads::Threads)
target_compile_definitions(test_settings INTERFACE DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                           MODEL_FILES="${PROJECT_SOURCE_DIR}/tests/model_files")
target_compile_options(test_settings INTERFACE -O1)
link_libraries(test_settings)

add_library(test_main OBJECT main.cpp)
add_library(untrusted OBJECT untrusted.cpp)
file(GLOB test_sources CONFIGURE_DEPENDS test_*.cpp)
add_executable(native_tests ${test_sources})
target_link_libraries(native_tests PRIVATE test_main untrusted)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzz_load fuzz_load.cpp)
  target_link_libraries(fuzz_load PRIVATE untrusted -fsanitize=fuzzer)
endif()

if(NOT sanitized) # A sanitizer brings its own allocator.
  add_executable(allocations allocations.cpp)
  target_link_libraries(allocations PRIVATE test_main)
  add_test(NAME allocations COMMAND allocations)
endif()

foreach(level baseline avx2 avx512)
  if(NOT TARGET hanbetsu_${level})
    continue()
  endif()
  add_test(NAME ${level} COMMAND native_tests)
  set_tests_properties(${level} PROPERTIES ENVIRONMENT HANBETSU_SIMD=${level} TIMEOUT 600)
  if(NOT level STREQUAL baseline)
    add_test(NAME ${level}_symbols
             COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLEVEL=${level} "-DOBJECTS=$<TARGET_OBJECTS:hanbetsu_${level}>"
                     -P ${CMAKE_CURRENT_SOURCE_DIR}/tile_symbols.cmake)
  endif()
endforeach()
