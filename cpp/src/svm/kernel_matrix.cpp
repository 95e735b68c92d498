// Kernel matrices computed from points, as and when their values are asked for.
#include "svm/kernel_matrix.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/dispatch.hpp"
#include "runtime/parallel.hpp"
#include "runtime/refuse.hpp"
#include "svm/panel.hpp"
#include "svm/vector_tiles.hpp"

namespace hanbetsu::svm {
namespace {

// Rows per task: four tiles, which share each group of strips while it is in cache.
constexpr std::size_t task_rows = 96;
// Columns per task of `values`, which packs them itself.
constexpr std::size_t task_columns = 128;
// Stored values in the largest panel of `products`: 8 MB, however many columns are asked for.
constexpr double panel_values = 1 << 20;
// The kernel function costs about as much as this many floating-point operations.
constexpr double function_work = 32;
constexpr double sparse_entry_work = 5;
constexpr double mirrored_value_work = 40;

template <class T>
class ComputedMatrix : public KernelMatrix<T> {
 public:
  ComputedMatrix(KernelShape<T> shape, const Points<T>& points)
      : shape_(shape), points_(points), row_size_(mean_size<T>(points.rows)) {}

  void values(Indices rows, Indices columns, T* const* out) const override {
    const std::vector<Row<T>> selected = points_.select(rows);
    const double work = value_work() * static_cast<double>(rows.size());
    parallel_blocks(columns.size(), task_columns, work,
                    [&](Range block) { fill(selected, columns, block, out, false); });
  }

  // Where a value costs more than copying one, only half of them are computed.
  void square(Indices points, T* out, std::size_t stride) const override {
    if (value_work() < mirrored_value_work) return KernelMatrix<T>::square(points, out, stride);
    const std::vector<Row<T>> selected = points_.select(points);
    const std::vector<T*> starts = this->lines(out, points.size(), stride);
    const std::size_t width = points.size() > 8 * task_columns ? task_columns : task_columns / 4;
    const std::size_t tasks = divide_up(points.size(), width);
    parallel_for(tasks, this->KernelMatrix<T>::products_work(points.size(), points.size() / 2),
                 [&](std::size_t task) {
                   const std::size_t first = (tasks - 1 - task) * width;  // The tallest first.
                   const Range block{first, std::min(points.size(), first + width)};
                   fill({selected.data(), block.end}, points, block, starts.data(), true);
                 });
  }

  void products(Indices rows, Indices columns, const double* weights, double* out) const override {
    std::fill_n(out, rows.size(), 0.0);
    const double width = std::min(static_cast<double>(points_.n_features), 20 * row_size_);
    const std::size_t most = round_up(static_cast<std::size_t>(panel_values / width) + 1, task_columns);
    for (std::size_t first = 0; first < columns.size(); first += most) {
      add_products(rows, columns.subspan(first, std::min(most, columns.size() - first)), weights + first,
                   out);
    }
  }

  [[nodiscard]] double value_work() const override {
    const double per_entry = points_.rows[0].features == nullptr ? 2 : sparse_entry_work;
    return (per_entry * row_size_ + function_work) * sizeof(T) / sizeof(double);
  }

 protected:
  KernelShape<T> shape_;
  const Points<T>& points_;
  double row_size_;

 private:
  void fill(std::span<const Row<T>> rows, Indices columns, Range block, T* const* out, bool mirror) const {
    const Panel<T> panel(points_.select(columns.subspan(block.begin, block.size())), points_.n_features);
    panel.for_each_tile(shape_, rows, [&](Tile<T> tile, std::size_t row, std::size_t column) {
      const std::size_t left = block.begin + column;
      for (std::size_t r = 0; r < tile.rows; ++r) {
        std::copy_n(tile.values + r * tile.stride, round_up(tile.columns, max_lanes<T>), out[row + r] + left);
      }
      const std::size_t above = mirror && row < block.begin ? std::min(tile.rows, block.begin - row) : 0;
      for (std::size_t c = 0; above > 0 && c < tile.columns; ++c) {
        for (std::size_t r = 0; r < above; ++r) out[left + c][row + r] = tile.values[r * tile.stride + c];
      }
    });
  }

  void add_products(Indices rows, Indices columns, const double* weights, double* out) const {
    const Panel<T> panel(points_.select(columns), points_.n_features);
    Buffer<T> padded(round_up(columns.size(), max_lanes<T>), 0);
    std::transform(weights, weights + columns.size(), padded.data(),
                   [](double w) { return static_cast<T>(w); });
    parallel_blocks(
        rows.size(), task_rows, value_work() * static_cast<double>(columns.size()), [&](Range block) {
          std::array<Row<T>, task_rows> selected;
          for (std::size_t r = 0; r < block.size(); ++r) selected[r] = points_.rows[rows[block.begin + r]];
          panel.add_products(shape_, {selected.data(), block.size()}, padded.data(), out + block.begin);
        });
  }
};

// Bound by loads, not by arithmetic.
double projection_work(double row_size) { return 12 * row_size + 100; }

// Products go through the weight vector, at a cost of rows + columns rather than rows x columns.
class LinearMatrix final : public ComputedMatrix<double> {
 public:
  using ComputedMatrix::ComputedMatrix;

  void products(Indices rows, Indices columns, const double* weights, double* out) const override {
    project(points_, rows, weighted_sum(points_, columns, weights).data(), out);
  }

  [[nodiscard]] double products_work(std::size_t rows, std::size_t columns) const override {
    return projection_work(row_size_) * static_cast<double>(rows + columns) +
           static_cast<double>(points_.n_features);
  }
};

// Sets the magnitude and rounding of each point. A dot product of m terms is off by at most
// (m / 2 + 1) epsilon |x| |z|, where m is at most the size of either row, and 2 |x| |z| <= |x|^2 + |z|^2.
void bound_values(KernelShape<double> shape, const Points<double>& points, Kernels& kernels) {
  constexpr double fixed = most_narrow_terms / 2.0 + 8;  // The function itself, and the sum over a tile.
  const bool linear = shape.kind == Kernel::linear;
  kernels.magnitude.reserve(points.rows.size());
  kernels.rounding.reserve(points.rows.size());
  for (const Row<double>& row : points.rows) {
    const double terms = row.size / 2.0 + 4;
    const double reach = linear ? row.square : shape.gamma * row.square + std::abs(shape.coef0);
    double magnitude = 1;
    double rounding = fixed / 2;
    if (shape.kind == Kernel::rbf) {
      // Values that are not negligible come from two rows that are near, or were measured directly.
      rounding += terms * std::min(shape.gamma * row.square, 4 * far_row<double>);
    } else if (shape.kind == Kernel::sigmoid) {
      rounding += terms * reach / 2;
    } else {
      magnitude = linear ? std::sqrt(reach) : std::pow(reach, shape.degree / 2.0);
      rounding += terms * (linear ? 1 : shape.degree) / 2;
    }
    if (!(magnitude < 1e140 && row.square < 1e290)) {
      refuse("The kernel's values overflow float64. Pass standardize=True, or lower gamma or degree.");
    }
    kernels.magnitude.push_back(magnitude);
    kernels.rounding.push_back(rounding);
  }
}

// Whether float32 holds the kernel's values, and few enough rows are far for it to be the faster.
bool narrow_serves(KernelShape<double> shape, const Points<double>& points, const Kernels& kernels) {
  const auto [least, most] = std::ranges::minmax(kernels.magnitude);
  std::size_t far = 0;
  double farthest = 0;
  for (const Row<double>& row : points.rows) {
    far += static_cast<std::size_t>(shape.gamma * row.square > far_row<float>);
    farthest = std::max(farthest, shape.gamma * row.square);
  }
  const bool in_range = most < 1e6 && most > 1e-6 && farthest < 1e7 && farthest > 1e-3;
  return in_range && (shape.kind != Kernel::rbf || far * 16 < points.rows.size());
}

}  // namespace

std::vector<double> weighted_sum(const Points<double>& points, Indices columns, const double* weights) {
  std::vector<double> sum(points.n_features);
  tiles<VectorTiles>().add_rows(points.select(columns).data(), columns.size(), weights, sum.data());
  return sum;
}

void project(const Points<double>& points, Indices rows, const double* vector, double* out) {
  constexpr std::size_t block_rows = 256;
  const double work = rows.empty() ? 0 : projection_work(points.rows[rows[0]].size);
  parallel_blocks(rows.size(), block_rows, work, [&](Range block) {
    std::array<Row<double>, block_rows> selected;
    for (std::size_t r = 0; r < block.size(); ++r) selected[r] = points.rows[rows[block.begin + r]];
    tiles<VectorTiles>().project_rows(selected.data(), block.size(), vector, out + block.begin);
  });
}

Kernels computed_kernels(KernelShape<double> shape, const Points<double>& points, const Points<float>& narrow,
                         double narrow_factor) {
  Kernels kernels;
  bound_values(shape, points, kernels);
  if (shape.kind == Kernel::linear) {
    kernels.exact = std::make_unique<LinearMatrix>(shape, points);
    kernels.linear_points = &points;
    return kernels;
  }
  kernels.exact = std::make_unique<ComputedMatrix<double>>(shape, points);
  if (!narrow.rows.empty() && narrow_serves(shape, points, kernels)) {
    const KernelShape<float> narrow_shape{shape.kind,
                                          static_cast<float>(shape.gamma / narrow_factor / narrow_factor),
                                          static_cast<float>(shape.coef0), shape.degree};
    kernels.fast = std::make_unique<ComputedMatrix<float>>(narrow_shape, narrow);
  }
  return kernels;
}

}  // namespace hanbetsu::svm
