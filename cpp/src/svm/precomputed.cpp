// A kernel matrix that the caller supplies.
#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/element.hpp"
#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"
#include "runtime/refuse.hpp"
#include "runtime/table.hpp"
#include "svm/kernel_matrix.hpp"

namespace hanbetsu::svm {
namespace {

// Reading a value from main memory and gathering it takes about as long as this many operations.
constexpr double read_work = 32;

class PrecomputedMatrix final : public KernelMatrix<double> {
 public:
  PrecomputedMatrix(const Table& gram, std::vector<Index> rows) : gram_(gram), rows_(std::move(rows)) {
    // By symmetry either direction gives a row, so read along the one that is contiguous.
    if (gram_.row_stride == 1) std::swap(gram_.row_stride, gram_.feature_stride);
  }

  void values(Indices rows, Indices columns, double* const* out) const override {
    for_each_line(rows, columns, [&](std::size_t r, const auto& line, Indices places) {
      for (std::size_t c = 0; c < places.size(); ++c) out[r][c] = line(places[c]);
      std::fill(out[r] + places.size(), out[r] + round_up(places.size(), max_lanes<double>), 0.0);
    });
  }

  void products(Indices rows, Indices columns, const double* weights, double* out) const override {
    for_each_line(rows, columns, [&](std::size_t r, const auto& line, Indices places) {
      double sum = 0;
      for (std::size_t c = 0; c < places.size(); ++c) sum += line(places[c]) * weights[c];
      out[r] = sum;
    });
  }

  // Enough that the solver caches the rows that it has gathered, and not so much that it gathers them all.
  [[nodiscard]] double value_work() const override { return 3 * read_work; }

 private:
  // Calls use(r, a function that reads the line of rows[r], the places of `columns` in it).
  template <class Use>
  void for_each_line(Indices rows, Indices columns, const Use& use) const {
    std::vector<Index> places(columns.size());
    std::ranges::transform(columns, places.begin(), [&](Index point) { return rows_[point]; });
    parallel_blocks(rows.size(), 8, read_work * static_cast<double>(columns.size()), [&](Range block) {
      for (std::size_t r = block.begin; r < block.end; ++r) {
        const Index row = rows_[rows[r]];
        const bool strided = gram_.layout == Table::Layout::strided;
        const Column line = strided ? Column{gram_.data, gram_.element, gram_.features, gram_.feature_stride}
                                    : gram_.columns[row];
        with_element(line.element, line.data, [&](const auto* values) {
          values += strided ? row * gram_.row_stride : 0;
          use(r, [&](Index place) { return static_cast<double>(values[place * line.stride]); }, places);
        });
      }
    });
  }

  Table gram_;
  std::vector<Index> rows_;
};

double diagonal_root(const Table& gram, std::size_t row) {
  double value = 0;
  read_rows(gram, {row, row + 1}, {row, row + 1}, nullptr, &value, 1);
  return std::sqrt(std::abs(value));
}

}  // namespace

void check_gram(const Table& gram) {
  if (gram.rows != gram.features) {
    refuse("Precomputed matrix must be a square matrix. Input is a ", gram.rows, "x", gram.features,
           " matrix. Pass the kernel's value for each pair of training rows.");
  }
  if (gram.layout == Table::Layout::sparse)
    refuse("Sparse precomputed kernels are not supported. Pass a dense array.");
  constexpr std::size_t side = 64;    // Two such squares fit L2 many times over.
  constexpr double allowance = 1e-4;  // A matrix computed in float32 is symmetric to about this.
  std::vector<double> roots(gram.rows);
  for (std::size_t row = 0; row < gram.rows; ++row) roots[row] = diagonal_root(gram, row);

  parallel_blocks(gram.rows, side, read_work * static_cast<double>(gram.rows), [&](Range rows) {
    const Scratch<double> upper(side * side);
    const Scratch<double> lower(side * side);
    for (std::size_t first = rows.begin; first < gram.rows; first += side) {
      const Range columns{first, std::min(gram.rows, first + side)};
      read_rows(gram, rows, columns, nullptr, upper.data(), side);
      read_columns(gram, columns, rows, nullptr, lower.data(), side);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        for (std::size_t j = 0; j < columns.size(); ++j) {
          const double a = upper[i * side + j];
          const double b = lower[i * side + j];
          if (std::abs(a - b) <= allowance * (std::abs(a) + roots[rows.begin + i] * roots[first + j]))
            continue;
          refuse("The kernel matrix is not symmetric: it has ", a, " at row ", rows.begin + i, ", column ",
                 first + j, " but ", b, " the other way round. Pass k(x, z) with k(x, z) = k(z, x).");
        }
      }
    }
  });
}

Kernels precomputed_kernels(const Table& gram, std::vector<Index> rows) {
  Kernels kernels;
  for (const Index row : rows) {
    const double root = diagonal_root(gram, row);
    if (root > 1e140) refuse("The kernel's values are too large for float64. Divide them by a constant.");
    kernels.magnitude.push_back(root);
    kernels.rounding.push_back(static_cast<double>(rows.size()));
  }
  kernels.exact = std::make_unique<PrecomputedMatrix>(gram, std::move(rows));
  return kernels;
}

}  // namespace hanbetsu::svm
