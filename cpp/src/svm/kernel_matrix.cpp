// Kernel matrices computed from points, as and when their values are asked for.
#include "svm/kernel_matrix.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/dispatch.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/parallel.hpp"
#include "runtime/refuse.hpp"
#include "svm/long_rows.hpp"
#include "svm/panel.hpp"
#include "svm/value_bound.hpp"
#include "svm/vector_tiles.hpp"

namespace hanbetsu::svm {
namespace {

// Rows that meet a panel at a time: eight tiles, which stay in cache from one group of strips to the next.
constexpr std::size_t run_rows = 192;
// Columns per panel, and so per task.
constexpr std::size_t task_columns = 128;
// With fewer panels than this, `products` shares out the rows as well.
constexpr std::size_t least_tasks = 8;
// The kernel function costs about as much as this many floating-point operations.
constexpr double function_work = 32;
constexpr double sparse_entry_work = 5;

template <class T>
class ComputedMatrix : public KernelMatrix<T> {
 public:
  ComputedMatrix(KernelShape<T> shape, const Points<T>& points)
      : shape_(shape), points_(points), row_size_(mean_size<T>(points.rows)) {}

  void values(Indices rows, Columns<T>& columns, T* const* out) const override {
    const std::vector<Row<T>> selected = points_.select(rows);
    for_each_panel(columns, rows.size(), [&](const Panel<T>& panel, std::size_t first) {
      evaluate(panel, selected, {.rows = out, .column = first});
    });
  }

  // Each task computes some columns down to the diagonal, and mirrors a run of rows while it is in cache.
  void square(Indices points, T* out, std::size_t stride) const override {
    const std::vector<Row<T>> selected = points_.select(points);
    std::vector<T*> starts(points.size());
    for (std::size_t r = 0; r < starts.size(); ++r) starts[r] = out + r * stride;
    const auto near = [&](const Row<T>& row) { return is_near(shape_, row); };
    if (!sparse() && are_few_and_long(points.size(), points_.n_features) &&
        std::ranges::all_of(selected, near)) {
      square_of_long_rows(selected, starts.data(), stride);
      return;
    }
    // What a task computes below the diagonal is wasted, but sparse rows need several strips at a time.
    const std::size_t width = task_columns / (points.size() > 6 * task_columns ? 1 : (sparse() ? 2 : 4));
    const std::size_t tasks = divide_up(points.size(), width);
    parallel_for(
        tasks, this->KernelMatrix<T>::products_work(points.size(), points.size() / 2), [&](std::size_t task) {
          const std::size_t first = (tasks - 1 - task) * width;  // The tallest first.
          const Range block{first, std::min(points.size(), first + width)};
          const Panel<T> panel({&selected[first], block.size()}, points_.n_features);
          for (std::size_t top = 0; top < block.end; top += run_rows) {
            const std::size_t bottom = std::min(block.end, top + run_rows);
            panel.evaluate(shape_, {&selected[top], bottom - top}, {.rows = &starts[top], .column = first});
            tiles<KernelTiles<T>>().mirror(out, stride, {top, std::min(bottom, first)}, block);
          }
        });
  }

  void products(Indices rows, const double* weights, Columns<T>& columns, double* out) const override {
    const std::vector<Row<T>> selected = points_.select(rows);
    const std::size_t parts =
        std::min(divide_up(least_tasks, divide_up(columns.points.size() + 1, task_columns)),
                 rows.size() / run_rows + 1);
    for_each_panel(columns, rows.size(), [&](const Panel<T>& panel, std::size_t first) {
      std::array<double, least_tasks * task_columns> sums;
      parallel_for(parts, value_work() * static_cast<double>(panel.size() * rows.size()),
                   [&](std::size_t part) {
                     const Range own{part * rows.size() / parts, (part + 1) * rows.size() / parts};
                     std::fill_n(&sums[part * task_columns], task_columns, 0.0);
                     evaluate(panel, std::span(selected).subspan(own.begin, own.size()),
                              {.weights = weights + own.begin, .sums = &sums[part * task_columns]});
                   });
      std::copy_n(sums.data(), panel.size(), out + first);
      for (std::size_t part = 1; part < parts; ++part) {
        for (std::size_t c = 0; c < panel.size(); ++c) out[first + c] += sums[part * task_columns + c];
      }
    });
  }

  [[nodiscard]] std::size_t packed_bytes() const override {
    return Panel<T>::most_bytes(points_.n_features, row_size_);
  }

  [[nodiscard]] double value_work() const override {
    const double per_entry = sparse() ? sparse_entry_work : 2;
    return (per_entry * row_size_ + function_work) * sizeof(T) / sizeof(double);
  }

 protected:
  KernelShape<T> shape_;
  const Points<T>& points_;
  double row_size_;

 private:
  [[nodiscard]] bool sparse() const { return points_.rows[0].features != nullptr; }

  void square_of_long_rows(std::span<const Row<T>> rows, T* const* lines, std::size_t stride) const {
    const auto& kernels = tiles<KernelTiles<T>>();
    dots_by_features(rows, lines[0], stride);
    Buffer<T> squares(round_up(rows.size(), max_lanes<T>), 0);
    std::ranges::transform(rows, squares.data(), &Row<T>::square);
    for (std::size_t top = 0; top < rows.size(); top += max_lanes<T>) {
      const Range down{top, std::min(rows.size(), top + max_lanes<T>)};
      kernels.apply(shape_, {lines[top] + top, down.size(), rows.size() - top, stride}, &squares[top],
                    &squares[top], {.rows = lines + top, .column = top});
      kernels.mirror(lines[0], stride, down, {down.end, rows.size()});
    }
  }

  // Calls use(panel, its first column), in parallel.
  template <class Use>
  void for_each_panel(Columns<T>& columns, std::size_t rows, const Use& use) const {
    const Indices points = columns.points;
    columns.panels.resize(divide_up(points.size(), task_columns));
    parallel_blocks(points.size(), task_columns, value_work() * static_cast<double>(rows), [&](Range block) {
      std::optional<Panel<T>>& panel = columns.panels[block.begin / task_columns];
      if (!panel)
        panel.emplace(points_.select(points.subspan(block.begin, block.size())), points_.n_features);
      use(*panel, block.begin);
      if (!columns.keep) panel.reset();
    });
  }

  void evaluate(const Panel<T>& panel, std::span<const Row<T>> rows, Outlet<T> outlet) const {
    for (std::size_t top = 0; top < rows.size(); top += run_rows) {
      panel.evaluate(shape_, rows.subspan(top, std::min(run_rows, rows.size() - top)), outlet.from(top, 0));
      if (top / run_rows % 16 == 15) check_interrupt();
    }
  }
};

// Bound by loads, not by arithmetic.
double projection_work(double row_size) { return 12 * row_size + 100; }

// Products go through the weight vector, at a cost of rows + columns rather than rows x columns. They are
// taken in float64 whatever T is.
template <class T>
class LinearMatrix final : public ComputedMatrix<T> {
 public:
  LinearMatrix(KernelShape<T> shape, const Points<T>& points, const Points<double>& exact)
      : ComputedMatrix<T>(shape, points), exact_(exact) {}

  void products(Indices rows, const double* weights, Columns<T>& columns, double* out) const override {
    project(exact_, columns.points, weighted_sum(exact_, rows, weights).data(), out);
  }

  [[nodiscard]] double products_work(std::size_t columns, std::size_t rows) const override {
    return projection_work(this->row_size_) * static_cast<double>(rows + columns) +
           static_cast<double>(exact_.n_features);
  }

 private:
  const Points<double>& exact_;
};

void bound_values(KernelShape<double> shape, const Points<double>& points, Kernels& kernels) {
  kernels.magnitude.reserve(points.rows.size());
  kernels.rounding.reserve(points.rows.size());
  for (const Row<double>& row : points.rows) {
    const auto [magnitude, rounding] = value_bound(shape, row);
    if (!(magnitude < 1e140 && row.square < 1e290)) {
      refuse(
          "The kernel's values overflow float64. Lower gamma or degree. If X is not yet scaled, pass "
          "standardize=True.");
    }
    kernels.magnitude.push_back(magnitude);
    kernels.rounding.push_back(rounding);
  }
}

// Whether float32 holds the kernel's values, and few enough rows are far for it to be the faster.
bool narrow_serves(KernelShape<double> shape, const Points<double>& points, const Points<float>& narrow,
                   const Kernels& kernels) {
  // The narrow points are in units of their spread, which a row of little weight may far exceed.
  const auto fits = [](const Row<float>& row) { return row.square < 1e30F; };
  if (narrow.rows.empty() || !std::ranges::all_of(narrow.rows, fits)) return false;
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
  if (shape.kind != Kernel::linear) {
    kernels.exact = std::make_unique<ComputedMatrix<double>>(shape, points);
    if (narrow_serves(shape, points, narrow, kernels))
      kernels.fast = std::make_unique<ComputedMatrix<float>>(narrow_shape(shape, narrow_factor), narrow);
    return kernels;
  }
  kernels.exact = std::make_unique<LinearMatrix<double>>(shape, points, points);
  kernels.linear_points = &points;
  const KernelShape<double> as_power{Kernel::polynomial, 1, 0, 1};  // Its gamma can undo the narrow factor.
  if (narrow_serves(as_power, points, narrow, kernels))
    kernels.fast =
        std::make_unique<LinearMatrix<float>>(narrow_shape(as_power, narrow_factor), narrow, points);
  return kernels;
}

}  // namespace hanbetsu::svm
