find_package(doctest REQUIRED)

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC hanbetsu hanbetsu_settings doctest::doctest Threads::Threads)
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                           MODEL_FILES="${PROJECT_SOURCE_DIR}/tests/model_files")
target_compile_options(test_main PUBLIC -O1)

file(GLOB test_sources CONFIGURE_DEPENDS test_*.cpp)
add_executable(native_tests ${test_sources})
target_link_libraries(native_tests PRIVATE test_main)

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
