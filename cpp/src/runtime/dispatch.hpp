// Run-time choice among the instruction sets that the tile sources (*_tiles.cpp) are compiled for.
//
// A tile header declares a struct of function pointers over plain pointers and sizes. Its source fills the
// struct by specialising tiles_for, and callers reach the right one through tiles<Struct>().
#pragma once

#include <cstdint>

namespace hanbetsu {

namespace isa {
struct baseline;  // SSE2 on x86-64, NEON on Arm.
struct avx2;
struct avx512;
}  // namespace isa

enum class SimdLevel : std::uint8_t { baseline, avx2, avx512 };

/// The best level that the CPU has and HANBETSU_SIMD allows. Fixed for the life of the process.
SimdLevel simd_level();

template <class Tiles, class Isa>
const Tiles& tiles_for();

template <class Tiles>
const Tiles& tiles() {
#ifdef __x86_64__
  const SimdLevel level = simd_level();
  if (level == SimdLevel::avx512) return tiles_for<Tiles, isa::avx512>();
  if (level == SimdLevel::avx2) return tiles_for<Tiles, isa::avx2>();
#endif
  return tiles_for<Tiles, isa::baseline>();
}

}  // namespace hanbetsu
