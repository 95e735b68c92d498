#include "svm/machines.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/dispatch.hpp"
#include "runtime/table.hpp"

namespace hanbetsu::svm {
namespace {

constexpr std::size_t strip_width = max_lanes<double>;

Table row_range(const OwnedTable& owned, Range rows) {
  Table table = owned.view();
  table.rows = rows.size();
  if (owned.row_starts.empty()) {
    table.data = owned.values.data() + rows.begin * owned.features;
  } else {
    table.row_starts = table.row_starts.subspan(rows.begin, rows.size() + 1);
  }
  return table;
}

}  // namespace

Machines::Machines(SvmSolution solution)
    : solution_(std::move(solution)),
      pairs_(class_pairs(solution_.support_counts.size())),
      shape_{solution_.kernel, solution_.gamma, solution_.coef0, solution_.degree},
      map_(solution_.centre.size(), solution_.centre, solution_.scale),
      work_per_row_(static_cast<double>(20 * pairs_.size())) {
  if (solution_.kernel != Kernel::linear) make_groups();
  if (solution_.kernel != Kernel::precomputed) make_panels();
}

void Machines::make_groups() {
  const std::size_t others = solution_.support_counts.size() - 1;
  const std::size_t total = solution_.support.size();
  work_per_row_ += static_cast<double>(2 * others * total);
  if (others == 1 && solution_.kernel != Kernel::precomputed) {
    groups_.push_back({{0, total}, Buffer<double>(round_up(total, strip_width), 0)});
    std::ranges::copy(solution_.coefficients, groups_[0].coefficients.begin());
    return;
  }
  std::size_t first = 0;
  for (const std::int64_t count : solution_.support_counts) {
    const auto size = static_cast<std::size_t>(count);
    std::vector<Row<double>> lines(others);
    for (std::size_t j = 0; j < others; ++j)
      lines[j].values = solution_.coefficients.data() + j * total + first;
    groups_.push_back({{first, first + size}, Buffer<double>(round_up(others, strip_width) * size)});
    tiles<KernelTiles<double>>().pack(lines.data(), others, size, groups_.back().coefficients.data());
    first += size;
  }
}

void Machines::make_panels() {
  const auto add_panel = [&](const Table& table, const RowMap& map) {
    Points<double> points = read_points(table, map);
    panels_.emplace_back(points.rows, points.n_features);
    work_per_row_ += static_cast<double>(table.rows) * (2 * mean_size<double>(points.rows) + 32);
    if (map.sparse()) sparse_points_.push_back(std::move(points));
  };
  const bool linear = solution_.kernel == Kernel::linear;
  constexpr std::size_t always_dense =
      128;  // For so few weights, finding a row's zeros costs more than it saves.
  if (!linear || pairs_.size() > always_dense || !solution_.support_vectors.row_starts.empty()) {
    choose_storage(solution_.support_vectors.view(), map_);
  }
  if (linear) {
    RowMap unchanged(map_.n_features(), {}, {});
    unchanged.set_sparse(map_.sparse());
    add_panel(solution_.weights.view(), unchanged);
  }
  for (const Group& group : groups_) add_panel(row_range(solution_.support_vectors, group.vectors), map_);
}

void Machines::decide_linear(std::span<const Row<double>> rows, double* out, std::size_t stride) const {
  panels_[0].for_each_tile(shape_, rows, [&](Tile<double> tile, std::size_t top, std::size_t first) {
    for (std::size_t c = 0; c < tile.columns; ++c) {
      for (std::size_t r = 0; r < tile.rows; ++r)
        out[(first + c) * stride + top + r] += tile.values[r * tile.stride + c];
    }
  });
}

// Adds to each row's sums the terms of class `own`'s vectors from `first` on, given their kernel values.
void Machines::add_class(std::size_t own, Tile<double> values, std::size_t first, Tile<double> sums) const {
  const Group& group = groups_[own];
  const Scratch<Row<double>> rows(values.rows);
  for (std::size_t r = 0; r < values.rows; ++r) {
    rows[r] = {values.values + r * values.stride, nullptr, static_cast<Index>(values.columns), 0};
  }
  const Strips<double> strips{group.coefficients.data() + first * strip_width, sums.stride / strip_width,
                              group.vectors.size() * strip_width};
  tiles<KernelTiles<double>>().dots(rows.data(), strips, sums, true);
}

void Machines::class_sums(std::size_t own, std::span<const Row<double>> rows, Tile<double> sums) const {
  std::fill_n(sums.values, sums.rows * sums.stride, 0.0);
  if (solution_.kernel != Kernel::precomputed) {
    panels_[own].for_each_tile(shape_, rows, [&](Tile<double> tile, std::size_t top, std::size_t first) {
      add_class(own, tile, first, {sums.values + top * sums.stride, tile.rows, sums.columns, sums.stride});
    });
    return;
  }
  const Range vectors = groups_[own].vectors;
  const Scratch<double> values(rows.size() * vectors.size());
  for (std::size_t r = 0; r < rows.size(); ++r) {
    for (std::size_t c = 0; c < vectors.size(); ++c)
      values[r * vectors.size() + c] = rows[r].values[solution_.support[vectors.begin + c]];
  }
  add_class(own, {values.data(), rows.size(), vectors.size(), vectors.size()}, 0, sums);
}

void Machines::decide_by_classes(std::span<const Row<double>> rows, double* out, std::size_t stride) const {
  const std::size_t n_classes = groups_.size();
  const std::size_t padded = round_up(n_classes - 1, strip_width);
  const Scratch<double> sums(rows.size() * padded);
  for (std::size_t own = 0; own < n_classes; ++own) {
    class_sums(own, rows, {sums.data(), rows.size(), n_classes - 1, padded});
    for (std::size_t other = 0; other < n_classes; ++other) {
      if (other == own) continue;
      double* pair = out + pair_number(own, other, n_classes) * stride;
      for (std::size_t r = 0; r < rows.size(); ++r) pair[r] += sums[r * padded + coefficient_row(own, other)];
    }
  }
}

void Machines::decide(const Table& table, Range range, double* out, std::size_t stride) const {
  for (std::size_t p = 0; p < pairs_.size(); ++p)
    std::fill_n(out + p * stride, stride, solution_.intercepts[p]);
  const TableRows given(table, range);
  if (solution_.kernel == Kernel::precomputed) {
    decide_by_classes(given.rows(), out, stride);
    return;
  }
  const MappedRows mapped(given.rows(), map_);
  if (solution_.kernel == Kernel::linear) {
    decide_linear(mapped.rows(), out, stride);
  } else if (groups_.size() == 1) {
    panels_[0].add_products(shape_, mapped.rows(), groups_[0].coefficients.data(), out);
  } else {
    decide_by_classes(mapped.rows(), out, stride);
  }
}

}  // namespace hanbetsu::svm
