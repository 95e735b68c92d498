// A kernel matrix that the caller supplies.
#include <algorithm>
#include <array>
#include <utility>

#include "runtime/dense.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/element.hpp"
#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"
#include "runtime/refuse.hpp"
#include "runtime/table.hpp"
#include "svm/gram_check.hpp"
#include "svm/kernel_matrix.hpp"
#include "svm/vector_tiles.hpp"

namespace hanbetsu::svm {
namespace {

// Reading a value from main memory and gathering it takes about as long as this many operations.
constexpr double read_work = 32;
// And reading one in order, in runs of this many.
constexpr double stream_work = 16;
constexpr std::size_t run_length = 512;

class PrecomputedMatrix final : public KernelMatrix<double> {
 public:
  PrecomputedMatrix(const Table& gram, std::vector<Index> rows) : gram_(gram), rows_(std::move(rows)) {
    // By symmetry either direction gives a row, so read along the one that is contiguous.
    if (gram_.row_stride == 1) std::swap(gram_.row_stride, gram_.feature_stride);
  }

  void values(Indices rows, Columns<double>& columns, double* const* out) const override {
    const std::vector<Index> places = places_of(columns.points);
    parallel_blocks(rows.size(), 8, read_work * static_cast<double>(places.size()), [&](Range block) {
      for (std::size_t r = block.begin; r < block.end; ++r) gather(rows_[rows[r]], places, out[r]);
    });
  }

  // Gathering waits on memory, so only the strips on and above the diagonal are gathered, and then mirrored.
  void square(Indices points, double* out, std::size_t stride) const override {
    const std::vector<Index> places = places_of(points);
    parallel_blocks(places.size(), max_lanes<double>, read_work * static_cast<double>(places.size()),
                    [&](Range rows) {
                      for (std::size_t r = rows.begin; r < rows.end; ++r)
                        gather(places[r], Indices(places).subspan(rows.begin), out + r * stride + rows.begin);
                      tiles<KernelTiles<double>>().mirror(out, stride, rows, {rows.end, places.size()});
                    });
  }

  // For many columns it is quicker to add up whole lines, and then pick from the sum.
  void products(Indices rows, const double* weights, Columns<double>& columns, double* out) const override {
    const std::vector<Index> places = places_of(columns.points);
    const std::vector<Index> lines = places_of(rows);
    if (products_work(places.size(), 1) < value_work() * static_cast<double>(places.size())) {
      std::vector<double> sum(gram_.features);
      parallel_blocks(sum.size(), run_length, stream_work * static_cast<double>(lines.size()),
                      [&](Range run) { add_lines(lines, weights, run, &sum[run.begin]); });
      std::ranges::transform(places, out, [&](Index place) { return sum[place]; });
      return;
    }
    parallel_blocks(places.size(), 8, read_work * static_cast<double>(lines.size()), [&](Range block) {
      const Scratch<double> line(round_up(lines.size(), max_lanes<double>));
      for (std::size_t c = block.begin; c < block.end; ++c) {
        gather(places[c], lines, line.data());
        out[c] = dot(line.data(), weights, lines.size());
      }
    });
  }

  // Enough that the solver caches the rows that it has gathered, and not so much that it gathers them all.
  [[nodiscard]] double value_work() const override { return 3 * read_work; }

  [[nodiscard]] double products_work(std::size_t columns, std::size_t rows) const override {
    return static_cast<double>(rows) * std::min(value_work() * static_cast<double>(columns),
                                                stream_work * static_cast<double>(gram_.features));
  }

 private:
  [[nodiscard]] std::vector<Index> places_of(Indices points) const {
    std::vector<Index> places(points.size());
    std::ranges::transform(points, places.begin(), [&](Index point) { return rows_[point]; });
    return places;
  }

  // One line, as a table of one row.
  [[nodiscard]] Table line_at(std::size_t row) const {
    const bool strided = gram_.layout == Table::Layout::strided;
    const Column line = strided ? Column{gram_.data, gram_.element, gram_.features, gram_.feature_stride}
                                : gram_.columns[row];
    Table table = Table::row_major(static_cast<const double*>(nullptr), 1, gram_.features);
    table.data = with_element(line.element, line.data, [&](const auto* values) -> const void* {
      return values + (strided ? offset(row, gram_.row_stride) : 0);
    });
    table.element = line.element;
    table.feature_stride = line.stride;
    return table;
  }

  // Pads with zeros.
  void gather(Index row, Indices places, double* out) const {
    const Table line = line_at(row);
    with_element(line.element, line.data, [&](const auto* values) {
      std::ranges::transform(places, out, [values, stride = line.feature_stride](Index place) {
        return static_cast<double>(values[offset(place, stride)]);
      });
    });
    std::fill(out + places.size(), out + round_up(places.size(), max_lanes<double>), 0.0);
  }

  void add_lines(Indices lines, const double* weights, Range run, double* sum) const {
    constexpr std::size_t group = 8;
    const Scratch<double> copies(group * run.size());
    std::array<Row<double>, group> parts;
    for (std::size_t first = 0; first < lines.size(); first += group) {
      const std::size_t count = std::min(group, lines.size() - first);
      for (std::size_t k = 0; k < count; ++k)
        parts[k] = {read(lines[first + k], run, &copies[k * run.size()]), nullptr,
                    static_cast<Index>(run.size()), 0};
      tiles<VectorTiles>().add_rows(parts.data(), count, weights + first, sum);
    }
  }

  // Part of a line, in place if that can be, otherwise in `room`.
  const double* read(std::size_t row, Range run, double* room) const {
    const Table line = line_at(row);
    if (holds_plain_rows(line)) return static_cast<const double*>(line.data) + run.begin;
    read_rows(line, {0, 1}, run, nullptr, room, run.size());
    return room;
  }

  Table gram_;
  std::vector<Index> rows_;
};

}  // namespace

Kernels precomputed_kernels(const Table& gram, std::vector<Index> rows) {
  Kernels kernels;
  kernels.magnitude = diagonal_roots(gram, rows);
  if (std::ranges::any_of(kernels.magnitude, [](double root) { return root > 1e140; }))
    refuse("The kernel's values are too large for float64. Divide them by a constant.");
  kernels.rounding.assign(rows.size(), static_cast<double>(rows.size()));
  kernels.exact = std::make_unique<PrecomputedMatrix>(gram, std::move(rows));
  return kernels;
}

}  // namespace hanbetsu::svm
