#include "svm/long_rows.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "runtime/dispatch.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"
#include "svm/kernel_tiles.hpp"

namespace hanbetsu::svm {
namespace {

// A band and its packed copy share the second-level cache with the sums.
constexpr std::size_t band_bytes = 1024;
constexpr std::size_t least_part_features = 1024;
constexpr std::size_t most_parts = 8;
constexpr std::size_t column_strips = 4;
constexpr std::size_t run_rows = 6;

template <class T>
void set_part(std::span<const Row<T>> rows, Range features, T* sums, std::size_t stride) {
  constexpr std::size_t width = max_lanes<T>;
  constexpr std::size_t band_features = band_bytes / sizeof(T);
  const auto& kernels = tiles<KernelTiles<T>>();
  const Scratch<Row<T>> band(rows.size());
  const Scratch<T> strips(column_strips * width * band_features);
  std::fill_n(sums, rows.size() * stride, T{0});
  for (std::size_t first = features.begin; first < features.end; first += band_features) {
    const std::size_t depth = std::min(band_features, features.end - first);
    for (std::size_t r = 0; r < rows.size(); ++r)
      band[r] = {rows[r].values + first, nullptr, static_cast<Index>(depth), 0};
    for (std::size_t left = 0; left < rows.size(); left += column_strips * width) {
      const std::size_t columns = std::min(column_strips * width, rows.size() - left);
      const std::size_t height = std::min(rows.size(), round_up(left + columns, run_rows));
      kernels.pack(&band[left], columns, depth, strips.data());
      kernels.dots(band.data(), {strips.data(), divide_up(columns, width), depth * width},
                   {sums + left, height, columns, stride}, true);
    }
    check_interrupt();
  }
}

}  // namespace

template <class T>
void dots_by_features(std::span<const Row<T>> rows, T* out, std::size_t stride) {
  const std::size_t features = rows[0].size;
  const std::size_t padded = round_up(rows.size(), max_lanes<T>);
  const std::size_t cells = rows.size() * padded;
  const std::size_t parts =
      std::bit_floor(std::clamp<std::size_t>(features / least_part_features, 1, most_parts));
  const Scratch<T> sums(parts * cells);
  parallel_for(parts, static_cast<double>(cells * features), [&](std::size_t part) {
    set_part(rows, {features * part / parts, features * (part + 1) / parts}, &sums[part * cells], padded);
  });
  for (std::size_t r = 0; r < rows.size(); ++r) {
    T* const line = out + r * stride;
    std::copy_n(&sums[r * padded], padded, line);
    for (std::size_t part = 1; part < parts; ++part)
      std::transform(line, line + padded, &sums[part * cells + r * padded], line, std::plus());
  }
}

template void dots_by_features(std::span<const Row<float>>, float*, std::size_t);
template void dots_by_features(std::span<const Row<double>>, double*, std::size_t);

}  // namespace hanbetsu::svm
