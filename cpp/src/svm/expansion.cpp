#include "svm/expansion.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/dispatch.hpp"
#include "runtime/parallel.hpp"
#include "svm/pairs.hpp"

namespace hanbetsu::svm {
namespace {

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

// Calls use(the rows as T).
template <class T, class Use>
void with_precision(std::span<const Row<double>> rows, double factor, const Use& use) {
  if constexpr (sizeof(T) == sizeof(float)) {
    use(NarrowRows(rows, factor).rows());
  } else {
    use(rows);
  }
}

}  // namespace

template <class T>
Expansion<T>::Expansion(const SvmSolution& solution, const RowMap& map, KernelShape<T> shape, double factor,
                        const Observer& observer)
    : solution_(solution), shape_(shape) {
  std::size_t first = 0;
  for (const std::int64_t count : solution.support_counts) {
    const Range vectors{first, first + static_cast<std::size_t>(count)};
    groups_.push_back(make_group(vectors));
    if (shape.kind != Kernel::precomputed)
      make_panel(row_range(solution.support_vectors, vectors), first, map, factor, observer);
    first = vectors.end;
  }
}

// A line costs a pass over the kernel values, and strips as much as this many.
template <class T>
bool Expansion<T>::has_lines() const {
  return others() <= max_lanes<T> / 2 && shape_.kind != Kernel::precomputed;
}

template <class T>
double Expansion<T>::longest_sum() const {
  const auto most = static_cast<double>(std::ranges::max(solution_.support_counts));
  return has_lines() ? most / (4 * max_lanes<T>)+2 * most_narrow_terms
                     : most;  // A tile has four strips or more.
}

template <class T>
typename Expansion<T>::Group Expansion<T>::make_group(Range vectors) const {
  const std::size_t padded = round_up(vectors.size(), max_lanes<T>);
  Buffer<T> lines(others() * padded, 0);
  std::vector<Row<T>> rows(others());
  for (std::size_t j = 0; j < others(); ++j) {
    const double* const from = solution_.coefficients.data() + j * solution_.support.size() + vectors.begin;
    rows[j] =
        scaled_row({from, nullptr, static_cast<Index>(vectors.size()), 0}, 1, lines.data() + j * padded);
  }
  if (has_lines()) return {vectors, std::move(lines)};
  Buffer<T> strips(round_up(others(), max_lanes<T>) * vectors.size());
  tiles<KernelTiles<T>>().pack(rows.data(), others(), vectors.size(), strips.data());
  return {vectors, std::move(strips)};
}

template <class T>
void Expansion<T>::make_panel(const Table& table, std::size_t first, const RowMap& map, double factor,
                              const Observer& observer) {
  if (map.sparse()) {
    const Points<double>& points = sparse_points_.emplace_back(read_points(table, map));
    if (observer) observer(points.rows, first);
    with_precision<T>(points.rows, factor, [&](auto rows) { panels_.emplace_back(rows, table.features); });
    if (!Panel<T>::may_invert(table.features)) sparse_points_.pop_back();
  } else {
    Panel<T>& panel = panels_.emplace_back(table.rows, table.features);
    const std::size_t run = round_up(table.rows / 4 + 1, max_lanes<T>);  // Long, so that threads fault apart.
    parallel_blocks(table.rows, run, 16 * static_cast<double>(table.features), [&](Range task) {
      for (std::size_t top = task.begin; top < task.end; top += max_lanes<T>) {
        const TableRows given(table, {top, std::min(task.end, top + max_lanes<T>)});
        const MappedRows mapped(given.rows(), map);
        if (observer) observer(mapped.rows(), first + top);
        with_precision<T>(mapped.rows(), factor, [&](auto rows) { panel.put(top, rows); });
      }
    });
  }
}

// Adds to each row's sums the terms of the group's vectors from `first` on, given their kernel values.
template <class T>
void Expansion<T>::add_tile(const Group& group, Tile<T> values, std::size_t first, Tile<T> sums) const {
  const auto& kernels = tiles<KernelTiles<T>>();
  if (has_lines()) {
    kernels.weigh(values, &group.coefficients[first], round_up(group.vectors.size(), max_lanes<T>), sums);
    return;
  }
  const Scratch<Row<T>> rows(values.rows);
  for (std::size_t r = 0; r < values.rows; ++r) {
    rows[r] = {values.values + r * values.stride, nullptr, static_cast<Index>(values.columns), 0};
  }
  const Strips<T> strips{group.coefficients.data() + first * max_lanes<T>, sums.stride / max_lanes<T>,
                         group.vectors.size() * max_lanes<T>};
  kernels.dots(rows.data(), strips, sums, true);
}

template <class T>
void Expansion<T>::class_sums(std::size_t own, std::span<const Row<T>> rows, Tile<T> sums) const {
  const Group& group = groups_[own];
  std::fill_n(sums.values, sums.rows * sums.stride, T{0});
  if (shape_.kind != Kernel::precomputed) {
    panels_[own].for_each_tile(shape_, rows, [&](Tile<T> tile, std::size_t top, std::size_t first) {
      add_tile(group, tile, first, {sums.values + top * sums.stride, tile.rows, sums.columns, sums.stride});
    });
    return;
  }
  const std::size_t count = group.vectors.size();
  const Scratch<T> values(rows.size() * count);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    for (std::size_t c = 0; c < count; ++c)
      values[r * count + c] = rows[r].values[solution_.support[group.vectors.begin + c]];
  }
  add_tile(group, {values.data(), rows.size(), count, count}, 0, sums);
}

template <class T>
void Expansion<T>::add(std::span<const Row<T>> rows, double* out, double* sizes, std::size_t stride) const {
  const std::size_t padded = has_lines() ? others() : round_up(others(), max_lanes<T>);
  const Scratch<T> sums(rows.size() * padded);
  for (std::size_t own = 0; own < groups_.size(); ++own) {
    class_sums(own, rows, {sums.data(), rows.size(), others(), padded});
    for (std::size_t other = 0; other < groups_.size(); ++other) {
      if (other == own) continue;
      const std::size_t line = pair_number(own, other, groups_.size()) * stride;
      const T* const column = &sums[coefficient_row(own, other)];
      for (std::size_t r = 0; r < rows.size(); ++r) out[line + r] += column[r * padded];
      for (std::size_t r = 0; sizes != nullptr && r < rows.size(); ++r)
        sizes[line + r] += std::abs(column[r * padded]);
    }
  }
}

template class Expansion<float>;
template class Expansion<double>;

}  // namespace hanbetsu::svm
