// Choosing C and gamma by cross-validation.
//
// A fold is the same rows under other weights, so the table is read once. Within a fold the points are placed
// once for all gammas, and each pair of classes walks up the Cs from its last solution, with one row cache.
#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <utility>

#include "hanbetsu/svm.hpp"
#include "runtime/parallel.hpp"
#include "runtime/refuse.hpp"
#include "svm/fit.hpp"
#include "svm/held_out.hpp"
#include "svm/options.hpp"
#include "svm/scorer.hpp"
#include "svm/trainer.hpp"

namespace hanbetsu {
namespace svm {
namespace {

// Folds run side by side only while their copies of the rows are this small in all, in values.
constexpr double side_by_side_values = 1 << 21;

// From this many values a row, reading a kernel value beats computing it.
constexpr double shared_row_size = 128;

bool uses_gamma(Kernel kernel) { return kernel != Kernel::linear && kernel != Kernel::precomputed; }

void check_search(const SvmSearchOptions& search, std::size_t rows) {
  for (const double c : search.cs) {
    check_penalty(c);
    if (std::isinf(c))
      refuse("Cs holds infinity, and a hard margin cannot be searched. Use a large finite C.");
  }
  std::ranges::for_each(search.gammas, check_gamma);
  if (search.folds.empty())
    refuse("The search has no folds. Give at least one pair of training and test rows.");
  const auto outside = [rows](std::int64_t row) { return static_cast<std::size_t>(row) >= rows; };
  for (const SvmFold& fold : search.folds) {
    if (std::ranges::any_of(fold.train, outside) || std::ranges::any_of(fold.test, outside)) {
      refuse("A fold names a row outside 0 to ", rows - 1, ". Give the positions of rows in X.");
    }
  }
}

std::vector<double> five_around(double middle, double ratio) {
  return {middle / ratio / ratio, middle / ratio, middle, middle * ratio, middle * ratio * ratio};
}

// Two typical rows have an RBF value of exp(-2) at gamma = 1 / spread. A linear kernel's C works against the
// spread itself.
SvmGrid make_grid(const Dataset& data, const Points<double>& values, const SvmSearchOptions& search,
                  const SvmOptions& options) {
  const double spread = Trainer(data, values, data.weights, options).space().spread;
  const double unit = spread > 0 ? 1 / spread : 1;
  SvmGrid grid{search.cs, search.gammas, search.folds.size()};
  if (grid.cs.empty())
    grid.cs = five_around(options.kernel == Kernel::linear ? std::clamp(10 * unit, 1e-90, 1e90) : 10, 10);
  if (grid.gammas.empty()) grid.gammas = five_around(unit / 2, 4);
  if (!uses_gamma(options.kernel)) grid.gammas = {1};
  grid.scores.resize(grid.cs.size() * grid.gammas.size() * grid.folds);
  return grid;
}

std::vector<double> fold_weights(const Dataset& data, std::span<const std::int64_t> train) {
  std::vector<double> weights(data.table.rows);
  for (const std::int64_t row : train) {
    const auto at = static_cast<std::size_t>(row);
    double& weight = weights.at(at);  // Another thread may have changed the fold since its check.
    weight += data.weight(at);
  }
  if (!(std::ranges::max(weights) > 0)) refuse("A fold has no training rows with weight. Use fewer folds.");
  return weights;
}

// Scores one fold at the given gammas of the grid.
void score_fold(const Dataset& data, const Points<double>& values, const SvmSearchOptions& search,
                const SvmOptions& options, std::size_t fold, Range gammas, MemoryBudget& memory,
                SvmGrid& grid) {
  const Trainer trainer(data, values, fold_weights(data, search.folds[fold].train), options);
  const HeldOut held_out(data, search.folds[fold].test);
  std::vector<double> path = grid.cs;
  std::ranges::sort(path);
  const double work = fit_work(trainer.sample().size()) * static_cast<double>(path.size() * gammas.size());
  parallel_for(gammas.size(), work, [&](std::size_t task) {
    const std::size_t g = gammas.end - 1 - task;  // The largest tend to take longest.
    const auto solutions = trainer.solve(trainer.kernels(grid.gammas[g]), path, memory);
    for (std::size_t c = 0; c < path.size(); ++c) {
      const auto step = static_cast<std::size_t>(std::ranges::find(path, grid.cs[c]) - path.begin());
      const Model model(make_scorer(trainer.assemble(solutions[step], grid.cs[c], grid.gammas[g]), false),
                        {});
      grid.scores[(c * grid.gammas.size() + g) * grid.folds + fold] = held_out.score(model, search.scoring);
    }
  });
}

void score_folds_apart(const Dataset& data, const Points<double>& values, const SvmSearchOptions& search,
                       const SvmOptions& options, SvmGrid& grid) {
  MemoryBudget memory(options.cache_megabytes, grid.gammas.size() * count_of_pairs(data.n_classes));
  const double copies = mean_size<double>(values.rows) * static_cast<double>(data.table.rows * grid.folds);
  const std::size_t at_once = copies < side_by_side_values ? grid.folds : 1;
  std::mutex reporting;
  std::size_t finished = 0;
  for (std::size_t first = 0; first < grid.folds; first += at_once) {
    parallel_for(at_once, parallel_work, [&](std::size_t fold) {
      score_fold(data, values, search, options, first + fold, {0, grid.gammas.size()}, memory, grid);
      const std::scoped_lock lock(reporting);
      if (search.progress) search.progress(++finished, grid.folds);
    });
  }
}

double gram_megabytes(std::size_t rows) {
  return 8 * static_cast<double>(rows) * static_cast<double>(rows + 8) / (1 << 20);
}

// Unless each fold scales the columns its own way, all folds and pairs can read one kernel matrix. That pays
// where a value is dear, and there is room for it twice over.
bool can_share_kernel(const Points<double>& values, const SvmOptions& options) {
  return !options.standardize && uses_gamma(options.kernel) &&
         mean_size<double>(values.rows) >= shared_row_size &&
         2 * gram_megabytes(values.rows.size()) <= options.cache_megabytes;
}

void score_folds_together(const Dataset& data, const Points<double>& values, const SvmSearchOptions& search,
                          SvmOptions options, SvmGrid& grid) {
  const std::size_t rows = data.table.rows;
  const FeatureSpace space = place_points(values.rows, values.is_borrowed(), std::vector<double>(rows, 1),
                                          values.n_features, options);
  const std::size_t stride = round_up(rows, max_lanes<double>);
  Buffer<double> gram(rows * stride);
  Dataset shared = data;
  shared.table = Table::row_major(gram.data(), rows, rows);
  shared.table.row_stride = static_cast<std::ptrdiff_t>(stride);
  const Kernel kernel = std::exchange(options.kernel, Kernel::precomputed);
  MemoryBudget memory(options.cache_megabytes - gram_megabytes(rows), 2 * count_of_pairs(data.n_classes));

  for (std::size_t g = 0; g < grid.gammas.size(); ++g) {
    const Kernels kernels =
        computed_kernels({kernel, grid.gammas[g], options.coef0, options.degree}, space.points, {}, 1);
    kernels.exact->square(all_indices(rows), gram.data(), stride);
    parallel_for(grid.folds, parallel_work, [&](std::size_t fold) {
      score_fold(shared, {}, search, options, fold, {g, g + 1}, memory, grid);
    });
    if (search.progress) search.progress(g + 1, grid.gammas.size());
  }
}

// The cell with the best mean over the folds in which its score is defined.
std::size_t best_cell(const SvmGrid& grid) {
  std::size_t best = 0;
  double best_mean = -1;
  for (std::size_t cell = 0; cell * grid.folds < grid.scores.size(); ++cell) {
    const double mean = mean_of_defined(std::span(grid.scores).subspan(cell * grid.folds, grid.folds));
    if (mean > best_mean) {
      best = cell;
      best_mean = mean;
    }
  }
  if (best_mean < 0)
    refuse("The score is undefined in every fold, as none holds out both classes. Use fewer folds.");
  return best;
}

SvmGrid score_grid(const Dataset& data, const SvmSearchOptions& search, SvmOptions options) {
  options.progress = {};
  const Points<double> values = read_values(data, options);
  SvmGrid grid = make_grid(data, values, search, options);
  if (can_share_kernel(values, options)) {
    score_folds_together(data, values, search, options, grid);
  } else {
    score_folds_apart(data, values, search, options, grid);
  }
  return grid;
}

}  // namespace
}  // namespace svm

SvmModel search_svm(const Dataset& given, const SvmSearchOptions& search, SvmOptions options) {
  const svm::CheckedDataset checked(given, options);
  const Dataset& data = checked.data();
  svm::check_search(search, data.table.rows);
  SvmGrid grid = svm::score_grid(data, search, options);
  const std::size_t best = svm::best_cell(grid);
  options.c = grid.cs[best / grid.gammas.size()];
  options.gamma = grid.gammas[best % grid.gammas.size()];
  SvmSolution solution = svm::fit_solution(data, options);
  solution.grid = std::move(grid);
  return svm::make_model(std::move(solution), data, options);
}

}  // namespace hanbetsu
