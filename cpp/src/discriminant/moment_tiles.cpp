#include "discriminant/moment_tiles.hpp"

#include "runtime/panel.hpp"
#include "runtime/simd.hpp"

namespace hanbetsu {
namespace {

using V = Vec<double>;
constexpr std::size_t width = lanes<double>;

// Pieces of long rows come from the second-level cache, and are asked for this far ahead.
constexpr std::size_t lead_rows = 8;

// A block on the diagonal is symmetric, so products of a vector with little more than half of its rotations
// cover it. Row d of the folded block holds the products of lanes that are d apart.
constexpr std::size_t distances = has_square_tiles ? width / 2 + 1 : 0;

// Rotations 1 and 4 are at hand, and are 3 apart.
constexpr std::size_t lower_rotation(std::size_t distance) { return distance == 3 ? 1 : 0; }

template <std::size_t Rotation>
constexpr std::size_t rotated_lane(std::size_t lane) {
  return (lane + Rotation) % width;
}

[[gnu::always_inline]] inline void add_folded(V z, double sign, V (&folded)[width]) {
  unroll<distances>([&](auto d) {
    constexpr std::size_t lower = lower_rotation(d);
    folded[d] =
        fma(sign * shuffle<rotated_lane<lower>>(z, z), shuffle<rotated_lane<lower + d>>(z, z), folded[d]);
  });
}

void unfold(double* square, std::size_t stride, std::size_t columns) {
  for (std::size_t first = 0; distances > 0 && first < columns; first += width) {
    double* const block = square + first * stride + first;
    V folded[width];
    unroll<distances>([&](auto d) { folded[d] = load(block + d * stride); });
    unroll<distances * width>([&](auto n) {
      constexpr std::size_t d = n / width;
      constexpr std::size_t i = rotated_lane<lower_rotation(d)>(n % width);
      constexpr std::size_t j = rotated_lane<d>(i);
      block[i > j ? i * stride + j : j * stride + i] = folded[d][n % width];
    });
  }
}

// The last term is `sign` times the square of `root` (g - m).
struct Form {
  bool on_own_mean;
  double sign;
  double root;
  double share;  // n / (N + n).
};

template <class T, bool Weighted, std::size_t Vectors>
[[gnu::flatten]] void centre_panel(const RowGroup group, Form form, std::size_t first, double* panel,
                                   Lookahead& ahead) {
  const auto row_at = [&](std::size_t i) { return static_cast<const T*>(group.rows[i]) + first; };
  V anchor[Vectors];
  V shift[Vectors] = {};
  unroll<Vectors>([&](auto v) { anchor[v] = load(group.anchor + first + v * width); });
  for (std::size_t i = 0; form.on_own_mean && i < group.count; ++i) {
    unroll<Vectors>([&](auto v) {
      const V values = load_as<double>(row_at(i) + v * width) - anchor[v];
      shift[v] = Weighted ? fma(broadcast(group.weights[i]), values, shift[v]) : shift[v] + values;
    });
  }
  Lookahead::Stream streams[Vectors];
  unroll<Vectors>([&](auto v) {
    shift[v] = form.on_own_mean ? shift[v] / group.weight : load(group.offset + first + v * width);
    streams[v] = ahead.take(group.count, distances > 0 ? width * width : 0);
  });

  V sums[Vectors] = {};
  V folded[Vectors][width] = {};
  for (std::size_t i = 0; i < group.count; ++i) {
    const T* const row = row_at(i);
    if (group.columns > panel_columns && i + lead_rows < group.count)
      prefetch<Cache::first, Vectors * width + cache_line / sizeof(T)>(row_at(i + lead_rows));
    const double root = Weighted ? group.roots[i] : 1;
    const double weight = Weighted ? group.weights[i] : 1;
    unroll<Vectors>([&](auto v) {
      streams[v]();
      const V centred = (load_as<double>(row + v * width) - anchor[v]) - shift[v];
      sums[v] = Weighted ? fma(broadcast(weight), centred, sums[v]) : sums[v] + centred;
      store(panel + (i + 1) * panel_columns + v * width, centred * root);
      add_folded(centred * root, 1, folded[v]);
    });
  }

  unroll<Vectors>([&](auto v) {
    const std::size_t j = first + v * width;
    const V earlier = load(group.offset + j);
    const V apart = form.on_own_mean ? shift[v] - earlier : sums[v] / group.weight;
    store(group.offset + j, earlier + apart * form.share);
    store(panel + v * width, apart * form.root);
    add_folded(apart * form.root, form.sign, folded[v]);
    unroll<distances>([&](auto d) {
      double* const row = group.square + (j + d) * group.stride + j;
      store(row, load(row) + folded[v][d]);
    });
  });
}

template <class T>
double centre(const RowGroup& group, double* panels, Lookahead& ahead) {
  const bool heavy = group.weight > group.earlier_weight;
  const double share = group.weight / (group.earlier_weight + group.weight);
  const Form form{heavy, heavy ? 1.0 : -1.0,
                  __builtin_sqrt((heavy ? group.earlier_weight : group.weight) * share), share};
  for_each_panel(group.columns, [&](std::size_t first, auto vectors) {
    double* const panel = panels + first * (group.count + 1);
    if (group.weights == nullptr) {
      centre_panel<T, false, vectors>(group, form, first, panel, ahead);
    } else {
      centre_panel<T, true, vectors>(group, form, first, panel, ahead);
    }
  });
  return form.sign;
}

}  // namespace

template <>
const MomentTiles& tiles_for<MomentTiles, ThisIsa>() {
  static constexpr MomentTiles table{centre<double>, centre<float>, unfold};
  return table;
}

}  // namespace hanbetsu
