// The shape of the register tile that packed panels are cut for. For tile sources only.
#pragma once

#include "runtime/simd.hpp"

namespace hanbetsu {
inline namespace HANBETSU_ISA {

// Three vectors across and as many rows as leave registers for them and for one broadcast.
inline constexpr std::size_t panel_vectors = 3;
inline constexpr std::size_t panel_columns = panel_vectors * lanes<double>;
inline constexpr std::size_t panel_tile_rows = vector_registers / 4;
/// Whether the cells on the diagonal of a product make square tiles of one vector, which can be left out.
inline constexpr bool has_square_tiles = panel_tile_rows == lanes<double>;

// Calls body(first row, vectors) for each panel's worth of rows.
template <class Body>
[[gnu::always_inline]] inline void for_each_panel(std::size_t rows, const Body& body) {
  for (std::size_t i = 0; i < rows; i += panel_columns) {
    const std::size_t left = divide_up(rows - i, lanes<double>);
    with_constant<panel_vectors>(left < panel_vectors ? left : panel_vectors,
                                 [&](auto vectors) __attribute__((always_inline)) { body(i, vectors); });
  }
}

}  // namespace HANBETSU_ISA
}  // namespace hanbetsu
