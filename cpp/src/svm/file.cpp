#include "svm/file.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <string>
#include <utility>

#include "svm/options.hpp"
#include "svm/pairs.hpp"
#include "svm/scorer.hpp"

namespace hanbetsu {
namespace {

constexpr std::int64_t any_count = std::numeric_limits<std::int64_t>::max();

void write_table(ArchiveWriter& archive, const std::string& name, const OwnedTable& table) {
  archive.put_reals(name + ".values", table.values);
  if (table.row_starts.empty()) return;
  archive.put_integers(name + ".row_starts", table.row_starts);
  archive.put_integers(name + ".features",
                       std::vector<std::int64_t>(table.entry_features.begin(), table.entry_features.end()));
}

OwnedTable read_table(const ArchiveReader& archive, const std::string& name, std::size_t rows,
                      std::size_t features) {
  if (!archive.has(name + ".row_starts"))
    return {rows, features, archive.reals(name + ".values", rows, features)};
  const std::size_t entries = archive.size(name + ".values");
  const auto columns =
      archive.integers(name + ".features", entries, 0, static_cast<std::int64_t>(features) - 1);
  OwnedTable table{rows,
                   features,
                   archive.reals(name + ".values", entries),
                   archive.integers(name + ".row_starts", rows + 1, 0, static_cast<std::int64_t>(entries)),
                   {columns.begin(), columns.end()}};
  ArchiveReader::require(std::ranges::is_sorted(table.row_starts) && table.row_starts.front() == 0 &&
                             std::cmp_equal(table.row_starts.back(), entries),
                         "sparse rows are out of order");
  return table;
}

// Arrays in the file are finite, so an undefined score is kept as -1.
void write_grid(ArchiveWriter& archive, SvmGrid grid) {
  if (grid.folds == 0) return;
  std::ranges::replace_if(grid.scores, [](double score) { return std::isnan(score); }, -1.0);
  archive.put_reals("svm.grid.cs", grid.cs);
  archive.put_reals("svm.grid.gammas", grid.gammas);
  archive.put_integer("svm.grid.folds", static_cast<std::int64_t>(grid.folds));
  archive.put_reals("svm.grid.scores", grid.scores);
}

SvmGrid read_grid(const ArchiveReader& archive) {
  if (!archive.has("svm.grid.folds")) return {};
  SvmGrid grid{archive.reals("svm.grid.cs", archive.size("svm.grid.cs")),
               archive.reals("svm.grid.gammas", archive.size("svm.grid.gammas")),
               static_cast<std::size_t>(archive.integer("svm.grid.folds", 1, svm::most_rows))};
  ArchiveReader::require(!grid.cs.empty() && !grid.gammas.empty(), "the search's grid is empty");
  grid.scores = archive.reals("svm.grid.scores", grid.cs.size() * grid.gammas.size(), grid.folds);
  std::ranges::replace(grid.scores, -1.0, std::numeric_limits<double>::quiet_NaN());
  return grid;
}

void read_kernel(const ArchiveReader& archive, SvmSolution& solution) {
  solution.kernel =
      static_cast<Kernel>(archive.integer("svm.kernel", 0, static_cast<std::int64_t>(Kernel::precomputed)));
  solution.c = archive.real("svm.c");
  solution.gamma = archive.reals("svm.gamma", 1)[0];
  solution.degree = static_cast<int>(archive.integer("svm.degree", 0, svm::highest_degree));
  solution.coef0 = archive.reals("svm.coef0", 1)[0];
  const std::size_t features = archive.size("svm.centre");
  ArchiveReader::require(features > 0 && features <= svm::most_features,
                         "the number of features is out of range");
  ArchiveReader::require(solution.gamma > 0 && solution.c > 0, "gamma or C is not positive");
  solution.centre = archive.reals("svm.centre", features);
  solution.scale = archive.reals("svm.scale", archive.size("svm.scale") == 0 ? 0 : features);
}

void read_support(const ArchiveReader& archive, SvmSolution& solution) {
  const std::size_t features = solution.centre.size();
  const std::size_t n_classes = archive.size("svm.support_counts");
  const std::size_t vectors = archive.size("svm.support");
  const bool precomputed = solution.kernel == Kernel::precomputed;
  ArchiveReader::require(n_classes >= 2 && n_classes <= svm::most_classes,
                         "the number of classes is out of range");
  solution.support_counts = archive.integers("svm.support_counts", n_classes, 0, svm::most_rows);
  const auto counted =
      std::accumulate(solution.support_counts.begin(), solution.support_counts.end(), std::int64_t{0});
  ArchiveReader::require(std::cmp_equal(counted, vectors), "the support vectors do not match their counts");
  solution.support = archive.integers("svm.support", vectors, 0,
                                      static_cast<std::int64_t>(precomputed ? features : svm::most_rows) - 1);
  solution.coefficients = archive.reals("svm.coefficients", n_classes - 1, vectors);
  solution.intercepts = archive.reals("svm.intercepts", svm::count_of_pairs(n_classes));
  if (precomputed) return;
  solution.support_vectors = read_table(archive, "svm.support_vectors", vectors, features);
  if (solution.kernel == Kernel::linear)
    solution.weights = read_table(archive, "svm.weights", solution.intercepts.size(), features);

  // A fit centres only features that most rows have, so centring cannot multiply the stored values by much.
  const auto shifted = static_cast<std::size_t>(features - std::ranges::count(solution.centre, 0.0));
  ArchiveReader::require(shifted * vectors <= 4096 * (vectors + solution.support_vectors.values.size()),
                         "the centre does not suit sparse rows");
}

void read_probabilities(const ArchiveReader& archive, SvmSolution& solution) {
  const std::size_t calibrated = archive.size("svm.slopes") == 0 ? 0 : solution.intercepts.size();
  solution.slopes = archive.reals("svm.slopes", calibrated);
  solution.offsets = archive.reals("svm.offsets", calibrated);
  solution.class_shares = archive.reals("svm.class_shares", solution.support_counts.size());
  ArchiveReader::require(std::ranges::min(solution.class_shares) >= 0, "a class's share is negative");
}

}  // namespace

void write_svm(ArchiveWriter& archive, const SvmSolution& solution, bool pairwise_scores) {
  archive.put_integer("svm.kernel", static_cast<std::int64_t>(solution.kernel));
  archive.put_real("svm.c", solution.c);
  archive.put_real("svm.gamma", solution.gamma);
  archive.put_integer("svm.degree", solution.degree);
  archive.put_real("svm.coef0", solution.coef0);
  archive.put_reals("svm.centre", solution.centre);
  archive.put_reals("svm.scale", solution.scale);
  archive.put_integers("svm.support", solution.support);
  archive.put_integers("svm.support_counts", solution.support_counts);
  archive.put_reals("svm.coefficients", solution.coefficients);
  archive.put_reals("svm.intercepts", solution.intercepts);
  if (solution.kernel != Kernel::precomputed)
    write_table(archive, "svm.support_vectors", solution.support_vectors);
  if (solution.kernel == Kernel::linear) write_table(archive, "svm.weights", solution.weights);
  archive.put_reals("svm.slopes", solution.slopes);
  archive.put_reals("svm.offsets", solution.offsets);
  archive.put_reals("svm.class_shares", solution.class_shares);
  archive.put_integer("svm.pairwise_scores", static_cast<std::int64_t>(pairwise_scores));
  archive.put_reals("svm.weight_norms", solution.weight_norms);
  archive.put_integers("svm.steps", solution.steps);
  archive.put_real("svm.kkt_gap", solution.kkt_gap);
  archive.put_integer("svm.stop", static_cast<std::int64_t>(solution.stop));
  archive.put_real("svm.kernel_spread", solution.kernel_spread);
  write_grid(archive, solution.grid);
}

std::shared_ptr<const Scorer> read_svm(const ArchiveReader& archive) {
  SvmSolution solution;
  read_kernel(archive, solution);
  read_support(archive, solution);
  read_probabilities(archive, solution);
  solution.weight_norms = archive.any_reals("svm.weight_norms", solution.intercepts.size());
  solution.steps = archive.integers("svm.steps", solution.intercepts.size(), 0, any_count);
  solution.kkt_gap = archive.real("svm.kkt_gap");
  solution.stop =
      static_cast<SvmStop>(archive.integer("svm.stop", 0, static_cast<std::int64_t>(SvmStop::rounding)));
  solution.kernel_spread = archive.real("svm.kernel_spread");
  solution.grid = read_grid(archive);
  auto scorer = svm::make_scorer(std::move(solution), archive.integer("svm.pairwise_scores", 0, 1) == 1);
  scorer->prepare();  // A service's first request should not have to wait for it.
  return scorer;
}

}  // namespace hanbetsu
