#include "discriminant/moment_tiles.hpp"

#include "runtime/panel.hpp"
#include "runtime/simd.hpp"

namespace hanbetsu {
namespace {

using V = Vec<double>;
constexpr std::size_t width = lanes<double>;

// The first pass brings the panel into the first-level cache and sums it; the second centres it there.
template <class T, bool Weighted, std::size_t Vectors>
void centre_panel(const RowGroup group, std::size_t first, double* offset, double* panel) {
  V anchor[Vectors];
  unroll<Vectors>([&](auto v) { anchor[v] = load(group.anchor + first + v * width); });
  const auto take = [&](std::size_t i, V(&sums)[Vectors]) {
    const T* const row = static_cast<const T*>(group.rows[i]) + first;
    unroll<Vectors>([&](auto v) {
      const V values = load_as<double>(row + v * width) - anchor[v];
      store(panel + i * panel_columns + v * width, values);
      sums[v] = Weighted ? fma(broadcast(group.weights[i]), values, sums[v]) : sums[v] + values;
    });
  };
  V even[Vectors] = {};
  V odd[Vectors] = {};
  for (std::size_t i = 0; i + 1 < group.count; i += 2) {
    take(i, even);
    take(i + 1, odd);
  }
  if (group.count % 2 == 1) take(group.count - 1, even);

  V mean[Vectors];
  unroll<Vectors>([&](auto v) { mean[v] = (even[v] + odd[v]) / group.weight; });
  for (std::size_t i = 0; i < group.count; ++i, panel += panel_columns) {
    unroll<Vectors>([&](auto v) {
      const V centred = load(panel + v * width) - mean[v];
      store(panel + v * width, Weighted ? centred * group.roots[i] : centred);
    });
  }

  const double share = group.weight / (group.earlier_weight + group.weight);
  const double root = __builtin_sqrt(group.earlier_weight * share);
  unroll<Vectors>([&](auto v) {
    const V earlier = load(offset + first + v * width);
    store(offset + first + v * width, earlier + (mean[v] - earlier) * share);
    store(panel + v * width, (mean[v] - earlier) * root);
  });
}

template <class T>
void centre(const RowGroup& group, double* offset, double* panels) {
  for (std::size_t first = 0; first < group.columns; first += panel_columns) {
    const std::size_t left = divide_up(group.columns - first, width);
    double* const panel = panels + first * (group.count + 1);
    with_constant<panel_vectors>(left < panel_vectors ? left : panel_vectors, [&](auto vectors) {
      if (group.weights == nullptr) {
        centre_panel<T, false, vectors>(group, first, offset, panel);
      } else {
        centre_panel<T, true, vectors>(group, first, offset, panel);
      }
    });
  }
}

}  // namespace

template <>
const MomentTiles& tiles_for<MomentTiles, ThisIsa>() {
  static constexpr MomentTiles table{centre<double>, centre<float>};
  return table;
}

}  // namespace hanbetsu
