#include "discriminant/wide.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "discriminant/moment_tiles.hpp"
#include "runtime/dense.hpp"
#include "runtime/dense_tiles.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/parallel.hpp"
#include "runtime/refuse.hpp"
#include "runtime/table.hpp"

namespace hanbetsu {
namespace {

// A strip of every row is read at once. It should stay in cache, yet memory is fast only in long runs.
constexpr std::size_t strip_cells = 1 << 16;
constexpr std::size_t least_part_features = 4 * panel_depth;
// A tile asks ahead for one run at most, so runs must be longer than a panel for the tiles to cover them all.
constexpr std::size_t run_features = 2 * panel_depth;
constexpr std::size_t least_strip_features = 64;
constexpr std::size_t most_gram_parts = 16;
constexpr std::size_t all_parts_cells = 1 << 21;

// Centring fills in a sparse table, which can be small in memory whatever its shape.
constexpr std::size_t most_densified_cells = std::size_t{1} << 29;

struct Member {
  std::size_t row;
  double weight;
};

// The rows that have weight, by class; the heaviest first, to be the anchor.
std::vector<std::vector<Member>> members_of(const Dataset& data) {
  std::vector<std::vector<Member>> members(data.n_classes);
  for (std::size_t i = 0; i < data.table.rows; ++i) {
    const double weight = data.weight(i);
    if (weight == 0) continue;
    std::vector<Member>& own = members.at(static_cast<std::size_t>(data.classes[i]));
    own.push_back({i, weight});
    if (weight > own.front().weight) std::swap(own.front(), own.back());
  }
  return members;
}

void centre_strip(ConstMatrixView values, Range strip, std::span<const Member> members, std::size_t k,
                  ClassMoments& moments) {
  const Scratch<const double*> rows(members.size());
  const Scratch<double> weights(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    rows[i] = &values(members[i].row, 0);
    weights[i] = members[i].weight;
  }
  std::copy_n(rows[0], strip.size(), &moments.anchors(k, strip.begin));
  tiles<MomentTiles>().centre_strip(
      {rows.data(), members.size(), strip.size(), weights.data(), moments.weights[k]},
      &moments.offsets(k, strip.begin), &moments.residuals(moments.starts[k], strip.begin),
      moments.n_features(), &moments.known_diagonal[strip.begin]);
}

void add_weighted_gram(ConstMatrixView z, std::span<const double> weights, Range features, Matrix& sum) {
  const auto& dense = tiles<DenseTiles>();
  const Scratch<const std::byte*> next(z.rows);
  const Scratch<double> panels(panel_depth * round_up(z.rows, dense.panel_columns));
  std::array<double, panel_depth> roots;
  Lookahead ahead;
  for (std::size_t first = features.begin; first < features.end; first += panel_depth) {
    const std::size_t depth = std::min(panel_depth, features.end - first);
    for (std::size_t j = 0; j < depth; ++j) roots[j] = std::sqrt(weights[first + j]);
    parallel_blocks(z.rows, 16 * dense.panel_columns, 8.0 * panel_depth, [&](Range rows) {
      dense.pack({&z(rows.begin, first), 1, z.row_stride}, depth, rows.size(), roots.data(),
                 &panels[rows.begin * depth]);
    });
    if (const std::size_t later = first + run_features; (first - features.begin) % run_features == 0) {
      const std::size_t count = later < features.end ? z.rows : 0;
      for (std::size_t i = 0; i < count; ++i) next[i] = reinterpret_cast<const std::byte*>(&z(i, later));
      ahead = Lookahead::over(next.data(), count, run_features * sizeof(double),
                              run_features * gram_products(z.rows));
    }
    add_packed_gram(sum.row(0), sum.columns(), z.rows, panels.data(), depth, ahead);
    ahead.skip(depth * gram_products(z.rows));
    check_interrupt();
  }
}

}  // namespace

ClassMoments accumulate_wide(const Dataset& data, bool per_class) {
  const std::size_t rows = data.table.rows;
  const std::size_t features = data.table.features;
  check_square_room(1, rows);
  if (data.table.layout == Table::Layout::sparse && rows > most_densified_cells / features) {
    refuse("This sparse X would take ", rows, " x ", features, " numbers once centred, and the limit is ",
           most_densified_cells, ". Use fewer features, or a linear SVC.");
  }
  const std::vector<std::vector<Member>> members = members_of(data);
  ClassMoments moments(data.n_classes, features, per_class);
  moments.starts.push_back(0);
  for (std::size_t k = 0; k < data.n_classes; ++k) {
    for (const Member& member : members[k]) moments.weights[k] += member.weight;
    moments.starts.push_back(moments.rows += members[k].size());
  }
  moments.residuals = Matrix::uninitialised(moments.rows, features);
  moments.known_diagonal.resize(features);
  touch_pages(std::as_writable_bytes(moments.residuals.cells()));

  const std::size_t width =
      std::max(least_strip_features, round_up(strip_cells / (rows + 1), max_lanes<double>));
  parallel_blocks(features, width, 32.0 * static_cast<double>(rows), [&](Range strip) {
    const Scratch<double> values(rows * strip.size());
    read_rows(data.table, {0, rows}, strip, nullptr, values.data(), strip.size());
    for (std::size_t k = 0; k < data.n_classes; ++k) {
      if (!members[k].empty())
        centre_strip({values.data(), rows, strip.size()}, strip, members[k], k, moments);
    }
  });
  return moments;
}

Matrix weighted_gram(ConstMatrixView z, std::span<const double> weights) {
  const std::size_t cells = z.rows * z.rows;
  const std::size_t parts = std::bit_floor(std::clamp<std::size_t>(
      std::min(all_parts_cells / (cells + 1), z.columns / least_part_features), 1, most_gram_parts));
  std::vector<Matrix> sums(parts);
  parallel_for(parts, static_cast<double>(cells) * static_cast<double>(z.columns), [&](std::size_t part) {
    sums[part] = Matrix(z.rows, round_up(z.rows, max_lanes<double>));
    add_weighted_gram(z, weights, {z.columns * part / parts, z.columns * (part + 1) / parts}, sums[part]);
  });
  for (std::size_t part = 1; part < parts; ++part) {
    std::ranges::transform(sums[0].cells(), sums[part].cells(), sums[0].cells().begin(), std::plus());
  }
  Matrix gram(z.rows, z.rows);
  for (std::size_t i = 0; i < z.rows; ++i) std::copy_n(sums[0].row(i), i + 1, gram.row(i));
  return gram;
}

}  // namespace hanbetsu
