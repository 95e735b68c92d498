// The shape of the register tile that packed panels are cut for. For tile sources only.
#pragma once

#include "runtime/simd.hpp"

namespace hanbetsu {
inline namespace HANBETSU_ISA {

// Three vectors across and as many rows as leave registers for them and for one broadcast.
inline constexpr std::size_t panel_vectors = 3;
inline constexpr std::size_t panel_columns = panel_vectors * lanes<double>;
inline constexpr std::size_t panel_tile_rows = vector_registers / 4;

}  // namespace HANBETSU_ISA
}  // namespace hanbetsu
