#include "discriminant/residuals.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>

#include "discriminant/strip_tiles.hpp"
#include "runtime/dense.hpp"
#include "runtime/dense_tiles.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/parallel.hpp"

namespace hanbetsu {
namespace {

// So many rows of a strip fit the first-level cache, and make whole panels on every instruction set.
constexpr std::size_t block_rows = 24;
constexpr std::size_t task_strips = 16;
constexpr std::size_t task_rows = 16 * block_rows;
// A sum over the features is cut into parts for the threads, each with a result of its own.
constexpr std::size_t least_part_strips = 4;
constexpr std::size_t most_parts = 16;
constexpr std::size_t all_grams_cells = 1 << 20;
constexpr std::size_t all_products_rows = 1 << 12;
// Up to so many combinations are bound by reading Z, and packing it would not pay.
constexpr std::size_t most_streamed_sums = 4;
constexpr double work_per_read_cell = 8;

std::size_t part_count(std::size_t strips, std::size_t affordable) {
  return std::bit_floor(
      std::clamp<std::size_t>(std::min(affordable, strips / least_part_strips), 1, most_parts));
}

Range part_of(std::size_t size, std::size_t part, std::size_t parts) {
  return {size * part / parts, size * (part + 1) / parts};
}

template <class Body>
void for_each_block(Range rows, std::size_t size, const Body& body) {
  for (std::size_t i = rows.begin; i < rows.end; i += size) body(Range{i, std::min(rows.end, i + size)});
}

}  // namespace

Residuals Residuals::row_block(Range some) const {
  Residuals block = *this;
  block.rows_ = {rows_.begin + some.begin, rows_.begin + some.end};
  return block;
}

// Calls body(KeptStrip, first row).
template <class Body>
void Residuals::for_each_class(std::size_t strip, const Body& body) const {
  const ClassMoments& moments = *moments_;
  const Range features = strips().features(strip);
  if (!strips().is_single()) {
    const ConstMatrixView z = view(strip, nullptr);
    body(KeptStrip{nullptr, z.data, z.row_stride, z.rows, z.columns, nullptr, nullptr, nullptr}, 0);
    return;
  }
  const std::vector<std::size_t>& starts = moments.starts;
  auto k = static_cast<std::size_t>(std::ranges::upper_bound(starts, rows_.begin) - starts.begin()) - 1;
  for (std::size_t i = rows_.begin; i < rows_.end; i = starts[++k]) {
    body(KeptStrip{&strips().singles(strip)(i, 0), nullptr, strips().width(),
                   std::min(rows_.end, starts[k + 1]) - i, features.size(), &moments.roots[i],
                   &moments.anchors(k, features.begin), &moments.offsets(k, features.begin)},
         i - rows_.begin);
  }
}

void Residuals::read(std::size_t strip, MatrixView out) const {
  for_each_class(strip, [&](const KeptStrip& kept, std::size_t i) {
    tiles<StripTiles>().read(kept, out.data + i * out.row_stride, out.row_stride);
  });
}

ConstMatrixView Residuals::view(std::size_t strip, double* room) const {
  if (!strips().is_single()) return strips().doubles(strip).row_block(rows_);
  const MatrixView out{room, rows(), strips().features(strip).size(), strips().width()};
  read(strip, out);
  return out;
}

// Empty past the last strip, or if the rows lie apart.
std::span<const std::byte> Residuals::memory_of(std::size_t strip) const {
  if (strip >= strips().count()) return {};
  const auto run = [&](auto values) {
    const std::size_t step = values.row_stride == strips().width() ? values.row_stride : 0;
    return std::as_bytes(std::span(values.row_block(rows_).data, rows() * step));
  };
  return strips().is_single() ? run(strips().singles(strip)) : run(strips().doubles(strip));
}

Matrix Residuals::dense() const {
  Matrix z = Matrix::uninitialised(rows(), moments_->n_features());
  touch_pages(std::as_writable_bytes(z.cells()));
  parallel_blocks(strips().count(), task_strips,
                  work_per_read_cell * static_cast<double>(rows() * panel_depth), [&](Range run) {
                    for (std::size_t strip = run.begin; strip < run.end; ++strip)
                      read(strip, z.view().block({0, rows()}, strips().features(strip)));
                  });
  return z;
}

Matrix Residuals::columns(std::span<const std::size_t> features) const {
  Matrix chosen = Matrix::uninitialised(rows(), features.size());
  const Scratch<double> room(rows() * strips().width());
  for (std::size_t n = 0; n < features.size(); check_interrupt()) {
    const std::size_t strip = features[n] / strips().width();
    const Range own = strips().features(strip);
    const ConstMatrixView z = view(strip, room.data());
    for (; n < features.size() && features[n] < own.end; ++n) {
      for (std::size_t i = 0; i < z.rows; ++i) chosen(i, n) = z(i, features[n] - own.begin);
    }
  }
  return chosen;
}

void Residuals::times(ConstMatrixView columns, std::span<const double> scales, double* out) const {
  const auto& dense = tiles<DenseTiles>();
  const std::size_t count = columns.columns;
  const std::size_t parts = part_count(strips().count(), all_products_rows / (rows() + 1));
  const Scratch<double> sums(parts * rows() * count);
  const auto add_part = [&](Range down, Range across, double* sum) {
    const Scratch<double> panels(panel_depth * round_up(count, dense.panel_columns));
    const Scratch<double> room(block_rows * panel_depth);
    std::array<double, panel_depth> ones;
    ones.fill(1);
    std::fill_n(sum + down.begin * count, down.size() * count, 0.0);
    for (std::size_t strip = across.begin; strip < across.end; ++strip) {
      const Range features = strips().features(strip);
      dense.pack({&columns(features.begin, 0), columns.row_stride, columns.column_stride}, features.size(),
                 count, scales.empty() ? ones.data() : &scales[features.begin], panels.data());
      for_each_block(down, block_rows, [&](Range some) {
        const ConstMatrixView z = row_block(some).view(strip, room.data());
        const std::span next = row_block(some).memory_of(strip + 1);
        const std::byte* const run = next.data();
        Lookahead ahead = Lookahead::over(&run, 1, next.size(), z.rows * z.columns * count);
        dense.multiply({sum + some.begin * count,
                        count,
                        1,
                        z.rows,
                        count,
                        z.columns,
                        count,
                        {z.data, z.row_stride, 1},
                        panels.data()},
                       ahead);
      });
      if (strip % 16 == 15) check_interrupt();
    }
  };
  const std::size_t bands = divide_up(rows(), task_rows);
  parallel_for(parts * bands, cells() * static_cast<double>(2 * count + 8), [&](std::size_t task) {
    const std::size_t part = task / bands;
    const std::size_t first = task % bands * task_rows;
    add_part({first, std::min(rows(), first + task_rows)}, part_of(strips().count(), part, parts),
             &sums[part * rows() * count]);
  });
  std::fill_n(out, rows() * count, 0.0);
  for (std::size_t part = 0; part < parts; ++part) {
    for (std::size_t i = 0; i < rows(); ++i) {
      for (std::size_t j = 0; j < count; ++j) out[i * count + j] += sums[(part * rows() + i) * count + j];
    }
  }
}

Matrix Residuals::times(ConstMatrixView columns) const {
  Matrix products = Matrix::uninitialised(rows(), columns.columns);
  times(columns, {}, products.row(0));
  return products;
}

void Residuals::add_combinations(ConstMatrixView weights, Matrix& sums) const {
  for_each_strip(strips(), [&](std::size_t strip) {
    const MatrixView own = sums.view().block({0, sums.rows()}, strips().features(strip));
    if (own.rows > most_streamed_sums) {
      const Scratch<double> room(panel_depth * panel_depth);
      for_each_block({0, rows()}, panel_depth, [&](Range some) {
        multiply_add(own, 1, weights.block({0, own.rows}, some), row_block(some).view(strip, room.data()));
        check_interrupt();
      });
      return;
    }
    for_each_block({0, rows()}, block_rows, [&](Range some) {
      row_block(some).for_each_class(strip, [&](const KeptStrip& kept, std::size_t i) {
        for (std::size_t m = 0; m < own.rows; ++m) {
          tiles<StripTiles>().add(kept, &weights(m, some.begin + i), weights.column_stride, &own(m, 0),
                                  block_rows * kept.stride);
        }
      });
    });
  });
}

std::vector<double> Residuals::squares() const {
  std::vector<double> squares(moments_->n_features());
  for_each_strip(strips(), [&](std::size_t strip) {
    const Scratch<double> room(block_rows * panel_depth);
    double* const sums = &squares[strips().features(strip).begin];
    for_each_block({0, rows()}, block_rows, [&](Range some) {
      const ConstMatrixView z = row_block(some).view(strip, room.data());
      for (std::size_t i = 0; i < z.rows; ++i) {
        const double* const row = &z(i, 0);
        for (std::size_t j = 0; j < z.columns; ++j) sums[j] += row[j] * row[j];
      }
    });
  });
  return squares;
}

void Residuals::add_gram(std::span<const double> weights, ConstMatrixView more, Range own,
                         MatrixView sum) const {
  const auto& dense = tiles<DenseTiles>();
  const std::size_t size = sum.rows;
  const Scratch<double> panels(panel_depth * round_up(size, dense.panel_columns));
  std::array<double, panel_depth> roots;
  for (std::size_t strip = own.begin; strip < own.end; ++strip) {
    const Range features = strips().features(strip);
    const std::size_t depth = features.size();
    const auto rows_of = [&](Range some, double* room) -> ConstMatrixView {
      if (some.end <= rows()) return row_block(some).view(strip, room);
      const MatrixView out{room, some.size(), depth, panel_depth};
      if (some.begin < rows()) row_block({some.begin, rows()}).read(strip, out);
      for (std::size_t i = std::max(some.begin, rows()); i < some.end; ++i)
        std::copy_n(&more(i - rows(), features.begin), depth, &out(i - some.begin, 0));
      return out;
    };
    for (std::size_t j = 0; j < depth; ++j) roots[j] = std::sqrt(weights[features.begin + j]);
    parallel_blocks(size, task_rows, work_per_read_cell * panel_depth, [&](Range down) {
      const Scratch<double> room(block_rows * panel_depth);
      for_each_block(down, block_rows, [&](Range some) {
        const ConstMatrixView y = rows_of(some, room.data());
        dense.pack({y.data, 1, y.row_stride}, depth, y.rows, roots.data(), &panels[some.begin * depth]);
      });
    });
    const std::span next = memory_of(strip + 1);
    const std::byte* const run = next.data();
    Lookahead ahead = Lookahead::over(&run, 1, next.size(), depth * gram_products(size) + 1);
    add_packed_gram(sum.data, sum.row_stride, size, panels.data(), depth, ahead);
    check_interrupt();
  }
}

Matrix Residuals::gram(std::span<const double> weights, ConstMatrixView more) const {
  const std::size_t size = rows() + more.rows;
  const std::size_t parts = part_count(strips().count(), 1 + all_grams_cells / (size * size + 1));
  const std::size_t stride = round_up(size, max_lanes<double>);
  Matrix gram(size, stride);
  const Scratch<double> others((parts - 1) * size * stride);
  parallel_for(parts, cells() * static_cast<double>(size), [&](std::size_t part) {
    double* const sum = part == 0 ? gram.row(0) : &others[(part - 1) * size * stride];
    if (part > 0) std::fill_n(sum, size * stride, 0.0);
    add_gram(weights, more, part_of(strips().count(), part, parts), {sum, size, stride});
  });
  parallel_blocks(size, block_rows, work_per_read_cell * static_cast<double>(parts * size), [&](Range some) {
    for (std::size_t part = 1; part < parts; ++part) {
      for (std::size_t i = some.begin; i < some.end; ++i)
        add_scaled(1, &others[((part - 1) * size + i) * stride], gram.row(i), i + 1);
    }
  });
  return gram;
}

}  // namespace hanbetsu
