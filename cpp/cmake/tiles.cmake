# Compiles the tile sources once per instruction set and adds the objects to `target`.
# runtime/dispatch.hpp picks among them at run time.

function(hanbetsu_add_tile_level target level vector_bytes flags)
  add_library(hanbetsu_${level} OBJECT ${ARGN})
  target_link_libraries(hanbetsu_${level} PRIVATE hanbetsu_settings)
  target_compile_definitions(hanbetsu_${level} PRIVATE HANBETSU_ISA=${level} HANBETSU_VECTOR_BYTES=${vector_bytes})
  # Optimised in every build type: a helper that is not inlined could be merged across instruction sets.
  # Under a sanitizer, -O3 would double the time to compile.
  set(optimisation -O3)
  if(sanitized)
    set(optimisation -O1)
  endif()
  target_compile_options(hanbetsu_${level} PRIVATE ${optimisation} ${flags})
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:hanbetsu_${level}>)
endfunction()

function(hanbetsu_add_tiles target)
  hanbetsu_add_tile_level(${target} baseline 16 "" ${ARGN})

  include(CheckCXXSymbolExists)
  check_cxx_symbol_exists(__x86_64__ "" HANBETSU_X86_64)
  if(NOT HANBETSU_X86_64)
    return()
  endif()

  set(avx2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  set(avx512 ${avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl -mprefer-vector-width=512)
  if(HANBETSU_EMULATE_AVX512)
    set(avx512 ${avx2} -Wno-psabi)
    target_compile_definitions(${target} PRIVATE HANBETSU_EMULATE_AVX512)
  endif()
  hanbetsu_add_tile_level(${target} avx2 32 "${avx2}" ${ARGN})
  hanbetsu_add_tile_level(${target} avx512 64 "${avx512}" ${ARGN})
endfunction()
