#include "runtime/table_tiles.hpp"

#include "runtime/element.hpp"
#include "runtime/simd.hpp"

namespace hanbetsu {
namespace {

using V = Vec<double>;
constexpr std::size_t width = lanes<double>;

// Calls body(start) for vectors that cover `size` >= width values; the last overlaps the one before.
template <class Body>
[[gnu::always_inline]] inline void cover(std::size_t size, const Body& body) {
  for (std::size_t start = 0; start + width < size; start += width) body(start);
  body(size - width);
}

template <bool CentreLines, class T>
[[gnu::flatten]] bool copy(const T* data, const SourceBlock block, const double* centre, double* out,
                           std::size_t stride) {
  // x - x is all zero bits unless x is NaN or infinite.
  Vec<std::int64_t> faults{};
  const auto put = [&](std::size_t i, std::size_t k, V values) {
    if (centre != nullptr) values -= CentreLines ? broadcast(centre[i]) : load(centre + k);
    faults |= (Vec<std::int64_t>)(values - values);  // NOLINT(misc-redundant-expression)
    store(out + i * stride + k, values);
  };

  if (block.value_stride == 1 && block.length >= width) {
    for (std::size_t i = 0; i < block.lines; ++i) {
      const T* line = data + offset(i, block.line_stride);
      cover(block.length, [&](std::size_t k) { put(i, k, load_as<double>(line + k)); });
    }
  } else if (block.line_stride == 1 && block.lines >= width && block.length >= width) {
    cover(block.length, [&](std::size_t k) {
      cover(block.lines, [&](std::size_t i) {
        V square[width];
        unroll<width>(
            [&](auto s) { square[s] = load_as<double>(data + offset(k + s, block.value_stride) + i); });
        transpose(square);
        unroll<width>([&](auto s) { put(i + s, k, square[s]); });
      });
    });
  } else {
    bool finite = true;
    for (std::size_t i = 0; i < block.lines; ++i) {
      for (std::size_t k = 0; k < block.length; ++k) {
        auto value = static_cast<double>(data[offset(i, block.line_stride) + offset(k, block.value_stride)]);
        if (centre != nullptr) value -= centre[CentreLines ? i : k];
        finite &= __builtin_isfinite(value) != 0;
        out[i * stride + k] = value;
      }
    }
    return finite;
  }
  return mask_bits(faults != 0) == 0;
}

template <bool CentreLines>
bool copy_block(const SourceBlock& block, const double* centre, double* out, std::size_t stride) {
  return with_element(block.element, block.data, [&](const auto* data) {
    return copy<CentreLines>(data + block.first, block, centre, out, stride);
  });
}

}  // namespace

template <>
const TableTiles& tiles_for<TableTiles, ThisIsa>() {
  static constexpr TableTiles table{copy_block<false>, copy_block<true>};
  return table;
}

}  // namespace hanbetsu
