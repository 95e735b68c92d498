#include "model/dot_form.hpp"

#include <algorithm>

#include "model/scorer.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/element.hpp"
#include "runtime/table.hpp"

namespace hanbetsu {
namespace {

constexpr std::size_t step_rows = max_lanes<double>;

bool by_rows(const DotForm& form, const Table& table, Range rows, double* out) {
  const auto& tile = tiles<DotTiles>();
  if (is_real_row_major(table)) {
    return (table.element == Element::float32 ? tile.float32 : tile.float64)
        .by_rows(form, address_of(table.data, table.element, offset(rows.begin, table.row_stride)),
                 static_cast<std::size_t>(table.row_stride), rows.size(), out);
  }
  const std::size_t height =
      std::min(rows.size(), round_up(divide_up(piece_cells, form.features), max_lanes<double>));
  const Scratch<double> piece(height * form.features);
  for (std::size_t i = rows.begin; i < rows.end; i += height) {
    const Range down{i, std::min(rows.end, i + height)};
    read_rows(table, down, {0, form.features}, nullptr, piece.data(), form.features);
    tile.float64.by_rows(form, piece.data(), form.features, down.size(), out + (i - rows.begin));
  }
  return true;
}

bool by_columns(const DotForm& form, const Table& table, Range rows, double* out) {
  const ColumnRuns runs(table, rows.begin);
  const Scratch<double> room((dot_partial_sums + dot_group) * rows.size());
  const auto copy = [&](std::size_t j, double* to) {
    read_columns(table, rows, {j, j + 1}, nullptr, to, rows.size());
  };
  const auto call = [](const void* source, std::size_t j, double* to) {
    (*static_cast<decltype(&copy)>(source))(j, to);
  };
  const auto& tile = runs.single ? tiles<DotTiles>().float32 : tiles<DotTiles>().float64;
  return tile.by_columns(
      form, {runs.starts.data(), runs.in_place.data(), rows.size(), room.data(), &copy, call}, out);
}

}  // namespace

void dot_form(const DotForm& form, const Table& table, Range rows, double* out) {
  const std::size_t steps = lies_by_columns(table) ? rows.size() / step_rows * step_rows : 0;
  const std::size_t split = rows.begin + steps;
  std::fill(out + rows.size(), out + round_up(rows.size(), max_lanes<double>), 0.0);
  bool finite = steps == 0 || by_columns(form, table, {rows.begin, split}, out);
  if (split < rows.end) finite &= by_rows(form, table, {split, rows.end}, out + steps);
  if (!finite) check_rows(table, rows);  // If that finds nothing to name, the sums have overflowed.
}

}  // namespace hanbetsu
