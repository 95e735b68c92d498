#include "runtime/table_tiles.hpp"

#include "runtime/element.hpp"
#include "runtime/simd.hpp"

namespace hanbetsu {
namespace {

using V = Vec<double>;
using Faults = Vec<std::int64_t>;
constexpr std::size_t width = lanes<double>;

// The next of the vectors that cover `size` >= width values, or `size` after the last. The last overlaps the
// one before.
constexpr std::size_t next_start(std::size_t start, std::size_t size) {
  if (start + 2 * width <= size) return start + width;
  return start + width < size ? size - width : size;
}

template <bool CentreLines>
[[gnu::always_inline]] inline V centred(V values, const double* centre, std::size_t i, std::size_t k) {
  if (centre == nullptr) return values;
  return values - (CentreLines ? broadcast(centre[i]) : load(centre + k));
}

// All zero bits unless a value is NaN or infinite.
[[gnu::always_inline]] inline Faults faults_of(V values) {
  return (Faults)(values - values);  // NOLINT(misc-redundant-expression)
}

// The processor does not foresee short runs that lie far apart, so both of these ask for a later line.
template <bool CentreLines, class T>
bool copy_along(const T* data, const SourceBlock block, const double* centre, double* out,
                std::size_t stride) {
  Faults faults{};
  for (std::size_t i = 0; i < block.lines; ++i) {
    const T* const line = data + offset(i, block.line_stride);
    const T* const later = line + (i + width < block.lines ? offset(width, block.line_stride) : 0);
    for (std::size_t k = 0; k < block.length; k = next_start(k, block.length)) {
      prefetch(later + k);
      const V values = centred<CentreLines>(load_as<double>(line + k), centre, i, k);
      faults |= faults_of(values);
      store(out + i * stride + k, values);
    }
  }
  return mask_bits(faults != 0) == 0;
}

template <bool CentreLines, class T>
bool copy_across(const T* data, const SourceBlock block, const double* centre, double* out,
                 std::size_t stride) {
  Faults faults{};
  for (std::size_t k = 0; k < block.length; k = next_start(k, block.length)) {
    const std::ptrdiff_t later = k + 2 * width <= block.length ? offset(width, block.value_stride) : 0;
    for (std::size_t i = 0; i < block.lines; i = next_start(i, block.lines)) {
      V square[width];
#pragma GCC unroll 8
      for (std::size_t s = 0; s < width; ++s) {
        const T* const from = data + offset(k + s, block.value_stride) + i;
        prefetch<Cache::second>(from + later);
        square[s] = load_as<double>(from);
      }
      transpose(square);
      Faults own{};
#pragma GCC unroll 8
      for (std::size_t s = 0; s < width; ++s) {
        const V values = centred<CentreLines>(square[s], centre, i + s, k);
        own |= faults_of(values);
        store(out + (i + s) * stride + k, values);
      }
      faults |= own;
    }
  }
  return mask_bits(faults != 0) == 0;
}

// Fewer lines than lanes, as with rows of a few features. Each load runs on into the next values.
template <bool CentreLines, class T>
bool copy_few_across(const T* data, const SourceBlock block, const double* centre, double* out,
                     std::size_t stride) {
  Faults faults{};
  for (std::size_t k = 0; k < block.length; k += width) {
    V square[width];
#pragma GCC unroll 8
    for (std::size_t s = 0; s < width; ++s)
      square[s] = load_as<double>(data + offset(k + s, block.value_stride));
    transpose(square);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < width; ++i) {
      if (i == block.lines) break;
      const V values = centred<CentreLines>(square[i], centre, i, k);
      faults |= faults_of(values);
      store(out + i * stride + k, values);
    }
  }
  return mask_bits(faults != 0) == 0;
}

// Fewer values than lanes, into lines that leave no gap. Each store runs on into the next lines.
template <bool CentreLines, class T>
bool copy_short_across(const T* data, const SourceBlock block, const double* centre, double* out) {
  Faults faults{};
  for (std::size_t i = 0; i < block.lines; i += width) {
    V square[width] = {};
#pragma GCC unroll 8
    for (std::size_t k = 0; k < width; ++k) {
      if (k == block.length) break;
      square[k] =
          centred<!CentreLines>(load_as<double>(data + offset(k, block.value_stride) + i), centre, k, i);
      faults |= faults_of(square[k]);
    }
    transpose(square);
#pragma GCC unroll 8
    for (std::size_t s = 0; s < width; ++s) store(out + (i + s) * block.length, square[s]);
  }
  return mask_bits(faults != 0) == 0;
}

template <bool CentreLines, class T>
bool copy(const T* data, const SourceBlock block, const double* centre, double* out, std::size_t stride) {
  if (block.value_stride == 1 && block.length >= width)
    return copy_along<CentreLines>(data, block, centre, out, stride);
  if (block.line_stride == 1 && block.lines >= width && block.length >= width)
    return copy_across<CentreLines>(data, block, centre, out, stride);
  bool finite = true;
  SourceBlock inner = block;  // The part whose loads and stores cannot run past the block.
  std::size_t first_line = 0;
  std::size_t first_value = 0;
  if (block.line_stride == 1 && block.value_stride > 0 && block.length >= 2 * width && block.lines > 1) {
    const std::size_t overrun = divide_up(width - block.lines, static_cast<std::size_t>(block.value_stride));
    first_value = inner.length = (block.length - overrun) / width * width;
    finite = copy_few_across<CentreLines>(data, inner, centre, out, stride);
  } else if (block.line_stride == 1 && block.lines >= 2 * width && block.length == stride && stride > 0) {
    first_line = inner.lines = (block.lines - (width - 1) / stride) / width * width;
    finite = copy_short_across<CentreLines>(data, inner, centre, out);
  }
  for (std::size_t i = first_line; i < block.lines; ++i) {
    for (std::size_t k = first_value; k < block.length; ++k) {
      auto value = static_cast<double>(data[offset(i, block.line_stride) + offset(k, block.value_stride)]);
      if (centre != nullptr) value -= centre[CentreLines ? i : k];
      finite &= __builtin_isfinite(value) != 0;
      out[i * stride + k] = value;
    }
  }
  return finite;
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
