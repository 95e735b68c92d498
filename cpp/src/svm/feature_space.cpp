#include "svm/feature_space.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "runtime/dispatch.hpp"
#include "runtime/parallel.hpp"
#include "runtime/refuse.hpp"
#include "svm/centre.hpp"
#include "svm/vector_tiles.hpp"

namespace hanbetsu::svm {
namespace {

// Squares of anything between these stay well inside float64.
constexpr double largest_spread = 1e140;
constexpr double smallest_spread = 1e-140;
// Centring on the mean fills in every zero, which is refused for sparse rows wider than this.
constexpr std::size_t most_filled_features = 4096;

struct Moments {
  std::vector<double> mean;
  std::vector<double> variance;
  std::vector<double> reach;  // The largest magnitude.

  explicit Moments(std::size_t n_features) : mean(n_features), variance(n_features), reach(n_features) {}
};

// One pass is enough, as the points are already centred.
Moments moments_of(const Points<double>& points, std::span<const double> weights) {
  const std::size_t count = points.rows.size();
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  const double values = mean_size<double>(points.rows) * static_cast<double>(count);
  const auto n_parts = std::clamp<std::size_t>(
      std::bit_floor(static_cast<std::size_t>(values) / (32 * points.n_features + 16384)), 1, 8);
  std::vector<Moments> parts(n_parts, Moments(0));
  parallel_for(n_parts, 24 * values, [&](std::size_t part) {
    Moments sums(points.n_features);
    const Range own{part * count / n_parts, (part + 1) * count / n_parts};
    tiles<VectorTiles>().add_moments(&points.rows[own.begin], own.size(), &weights[own.begin], total,
                                     {sums.mean.data(), sums.variance.data(), sums.reach.data()});
    parts[part] = std::move(sums);
  });
  Moments& all = parts[0];
  for (std::size_t j = 0; j < points.n_features; ++j) {
    for (std::size_t part = 1; part < n_parts; ++part) {
      all.mean[j] += parts[part].mean[j];
      all.variance[j] += parts[part].variance[j];
      all.reach[j] = std::max(all.reach[j], parts[part].reach[j]);
    }
    all.variance[j] = std::max(0.0, all.variance[j] - all.mean[j] * all.mean[j]);
  }
  return std::move(all);
}

void check_reach(const std::vector<double>& reach, bool each) {
  const auto widest = static_cast<std::size_t>(std::ranges::max_element(reach) - reach.begin());
  for (std::size_t j = 0; j < reach.size(); ++j) {
    if ((each || j == widest) && reach[j] != 0 &&
        !(reach[j] > smallest_spread && reach[j] < largest_spread)) {
      refuse("Column ", j, " varies by about ", reach[j],
             ", whose square float64 cannot hold. Change its units.");
    }
  }
}

Points<double> place(std::span<const Row<double>> rows, bool lasting, const FeatureSpace& space) {
  const std::size_t n_features = space.centre.size();
  RowMap map(n_features, space.centre, space.scale);
  map.choose_storage(some_of(rows, storage_sample_rows(rows.size(), n_features)));
  if (lasting && n_features >= long_row_features && map.keeps_dense_rows()) return borrow_points(rows);
  return map_points(rows, map);
}

// The linear kernel keeps a dense vector of weights, which should not be mostly for features that no row has.
void drop_unused_features(FeatureSpace& space, const std::vector<double>& reach) {
  if (2 * static_cast<std::size_t>(std::ranges::count(reach, 0.0)) <= reach.size() || space.spread == 0)
    return;
  std::vector<Index> numbers(reach.size());
  for (Index feature = 0; feature < reach.size(); ++feature) {
    numbers[feature] = static_cast<Index>(space.used.size());
    if (reach[feature] != 0) space.used.push_back(feature);
  }
  for (auto& chunk : space.points.chunks) {
    for (Index& feature : chunk.features) feature = numbers[feature];
  }
  space.points.n_features = space.used.size();
}

double variance_among(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double first = values[0];
  double sum = 0;
  double squares = 0;
  for (const double value : values) sum += value - first;
  for (const double value : values) squares += (value - first - sum / count) * (value - first - sum / count);
  return squares / count;
}

}  // namespace

FeatureSpace place_points(std::span<const Row<double>> rows, bool lasting, std::span<const double> weights,
                          std::size_t n_features, const SvmOptions& options) {
  const bool shift_invariant = options.kernel == Kernel::rbf || options.kernel == Kernel::linear;
  if (options.standardize && !shift_invariant && rows[0].features != nullptr &&
      n_features > most_filled_features) {
    refuse("With this kernel, standardize=True would fill in every zero of a sparse X of ", n_features,
           " columns. Scale the columns yourself, or use the rbf or linear kernel.");
  }
  // Scaling, and the linear kernel's interior-point method, need every column's own digits.
  const bool by_column = options.standardize || options.kernel == Kernel::linear;
  FeatureSpace space{choose_centre(rows, n_features, by_column), {}, 0, 0, {}};
  const bool shifted = std::ranges::any_of(space.centre, [](double value) { return value != 0; });
  space.points = place(rows, lasting, space);
  Moments moments = moments_of(space.points, weights);
  check_reach(moments.reach, options.standardize);

  for (std::size_t j = 0; j < n_features; ++j) {
    const double variance = moments.variance[j];
    moments.mean[j] += space.centre[j];
    if (options.standardize) space.scale.push_back(variance > 0 ? 1 / std::sqrt(variance) : 1);
    if (!shift_invariant) space.centre[j] = options.standardize ? moments.mean[j] : 0;
    space.spread += options.standardize ? static_cast<double>(variance > 0) : variance;
  }
  space.value_variance = space.spread / static_cast<double>(n_features);
  if (!options.standardize) space.value_variance += variance_among(moments.mean);
  if (options.standardize || (shifted && !shift_invariant)) {
    space.points = {};
    space.points = place(rows, lasting, space);
  }
  if (options.kernel == Kernel::linear && !space.points.chunks.empty())
    drop_unused_features(space, moments.reach);
  return space;
}

}  // namespace hanbetsu::svm
