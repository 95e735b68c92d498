#include "svm/gram_check.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "runtime/dispatch.hpp"
#include "runtime/element.hpp"
#include "runtime/parallel.hpp"
#include "runtime/refuse.hpp"
#include "runtime/table.hpp"
#include "svm/dual.hpp"
#include "svm/symmetry_tiles.hpp"

namespace hanbetsu::svm {
namespace {

// Two pairs of such squares fit L2.
constexpr std::size_t side = 128;
constexpr double work_per_cell = 32;

bool mirrors_in_place(Table gram, Range rows, Range columns, const double* roots) {
  if (gram.row_stride == 1) std::swap(gram.row_stride, gram.feature_stride);
  if (!is_real_row_major(gram) || (rows.size() | columns.size()) % max_lanes<double> != 0) return false;
  const auto cell = [&](std::size_t i, std::size_t j) {
    return address_of(gram.data, gram.element, offset(i, gram.row_stride) + offset(j, 1));
  };
  const auto& tile = tiles<SymmetryTiles>();
  return (gram.element == Element::float32 ? tile.float32 : tile.float64)(
      {cell(rows.begin, columns.begin), cell(columns.begin, rows.begin),
       static_cast<std::size_t>(gram.row_stride), rows.size(), columns.size(), roots + rows.begin,
       roots + columns.begin});
}

void check_copies(const Table& gram, Range rows, Range columns, const double* roots) {
  constexpr std::size_t stride = side + max_lanes<double>;  // Keeps lines out of each other's cache sets.
  const Scratch<double> cells(2 * side * stride);
  double* const upper = cells.data();
  double* const lower = upper + side * stride;
  if (columns.size() < side) std::fill_n(upper, 2 * side * stride, 0.0);
  read_rows(gram, rows, columns, nullptr, upper, stride);
  read_rows(gram, columns, rows, nullptr, lower, stride);
  if (tiles<SymmetryTiles>().float64({upper, lower, stride, round_up(rows.size(), max_lanes<double>),
                                      round_up(columns.size(), max_lanes<double>), roots + rows.begin,
                                      roots + columns.begin}))
    return;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const double value = upper[i * stride + j];
      const double image = lower[j * stride + i];
      const double size = std::abs(value) + roots[rows.begin + i] * roots[columns.begin + j];
      if (std::abs(value - image) <= symmetry_allowance * size) continue;
      refuse("The kernel matrix is not symmetric: it has ", value, " at row ", rows.begin + i, ", column ",
             columns.begin + j, " but ", image, " the other way round. Pass k(x, z) with k(x, z) = k(z, x).");
    }
  }
}

}  // namespace

std::vector<double> diagonal_roots(const Table& gram, Indices rows) {
  // Each cell is a miss of the cache, so nothing here waits for one.
  std::vector<double> roots(rows.size());
  std::ranges::transform(rows, roots.begin(), [&](Index row) {
    const Column column = column_at(gram, row);
    return with_element(column.element, column.data, [&](const auto* values) {
      return static_cast<double>(values[offset(row, column.stride)]);
    });
  });
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!std::isfinite(roots[i])) check_rows(gram, {rows[i], rows[i] + std::size_t{1}});
    roots[i] = std::sqrt(std::abs(roots[i]));
  }
  return roots;
}

void check_gram(const Table& gram) {
  if (gram.rows != gram.features) {
    refuse("Precomputed matrix must be a square matrix. Input is a ", gram.rows, "x", gram.features,
           " matrix. Pass the kernel's value for each pair of training rows.");
  }
  if (gram.layout == Table::Layout::sparse)
    refuse("Sparse precomputed kernels are not supported. Pass a dense array.");
  std::vector<double> roots = diagonal_roots(gram, all_indices(gram.rows));
  roots.resize(round_up(gram.rows, max_lanes<double>));
  parallel_blocks(gram.rows, side, work_per_cell * static_cast<double>(gram.rows), [&](Range rows) {
    for (std::size_t first = rows.begin; first < gram.rows; first += side) {
      const Range columns{first, std::min(gram.rows, first + side)};
      if (!mirrors_in_place(gram, rows, columns, roots.data()))
        check_copies(gram, rows, columns, roots.data());
    }
  });
}

}  // namespace hanbetsu::svm
