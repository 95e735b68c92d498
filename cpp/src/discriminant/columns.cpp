#include "discriminant/columns.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

// Beyond these, squares and their reciprocals lose digits or overflow.
constexpr double least_square = 1e-280;
constexpr double most_square = 1e280;
// A feature that is constant within every class is treated as if its class means were this many standard
// deviations apart: it outweighs any ordinary feature, and they still decide between classes that it ties.
constexpr double separating_distance = 1e3;
// The share of the means' terms that an error in a null vector can leave over.
constexpr double relation_error = 1e-10;

struct Spread {
  double between = 0;  // The range of the class means.
  double within = 0;   // The largest offset: 0 if the column is constant in every class.
};

Spread spread_of(const DiscriminantFit& fit, std::size_t j) {
  Spread spread;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (std::size_t k = 0; k < fit.n_classes(); ++k) {
    if (fit.moments->weights[k] == 0) continue;
    low = std::min(low, fit.deviations(k, j));
    high = std::max(high, fit.deviations(k, j));
    spread.within = std::max(spread.within, std::abs(fit.moments->offsets(k, j)));
  }
  spread.between = high - low;
  return spread;
}

void check_range(std::size_t j, double scatter, double variance, Spread spread) {
  if (!(scatter < most_square && variance < most_square && spread.between * spread.between < most_square)) {
    refuse("Column ", j, " of X varies too widely to square in float64. Rescale it, or sample_weight.");
  }
  const bool varies = scatter != 0 || spread.within > 0;
  if (varies ? std::min(scatter, variance) < least_square
             : spread.between > 0 && spread.between * spread.between < least_square) {
    refuse("Column ", j, " of X varies too little to square in float64. Rescale it, or sample_weight.");
  }
}

bool means_obey(const DiscriminantFit& fit, const Columns& columns, const double* relation) {
  double length = 0;
  for (std::size_t i = 0; i < columns.kept.size(); ++i) {
    length += relation[i] * relation[i] * columns.variances[columns.kept[i]];
  }
  const std::vector<double>& weights = fit.moments->weights;
  const auto first = static_cast<std::size_t>(std::ranges::max_element(weights) - weights.begin());
  for (std::size_t k = 0; k < fit.n_classes(); ++k) {
    double sum = 0;
    double size = 0;
    for (std::size_t i = 0; weights[k] > 0 && i < columns.kept.size(); ++i) {
      const std::size_t j = columns.kept[i];
      const double term = relation[i] * (fit.deviations(k, j) - fit.deviations(first, j));
      sum += term;
      size += std::abs(term);
    }
    if (std::abs(sum) > 10 * std::sqrt(rank_tolerance * length) + relation_error * size) return false;
  }
  return true;
}

}  // namespace

Columns::Columns(const DiscriminantFit& fit, double divisor, bool keep_constant)
    : variances(fit.moments->scatter_diagonal()) {
  kept.reserve(variances.size());
  for (std::size_t j = 0; j < variances.size(); ++j) {
    const double scatter = variances[j];
    const Spread spread = spread_of(fit, j);
    variances[j] = scatter / divisor;
    check_range(j, scatter, variances[j], spread);
    if (scatter == 0 && spread.between > 0) {
      separating.push_back(j);
      variances[j] = std::pow(spread.between / separating_distance, 2);
    } else if (scatter == 0 && keep_constant) {
      variances[j] = 1;
    }
    if (variances[j] > 0) kept.push_back(j);
  }
}

void Columns::drop_combinations(const DiscriminantFit& fit, const Factor& pooled) {
  std::vector<std::size_t> redundant;
  for (std::size_t i = 0; i < pooled.dependent.size(); ++i) {
    if (means_obey(fit, *this, pooled.null_vectors.row(i))) redundant.push_back(kept[pooled.dependent[i]]);
  }
  std::erase_if(kept, [&](std::size_t j) { return std::ranges::binary_search(redundant, j); });
}

std::vector<std::size_t> Columns::dropped() const {
  std::vector<std::size_t> others;
  for (std::size_t j = 0, next = 0; j < variances.size(); ++j) {
    if (next < kept.size() && kept[next] == j) {
      ++next;
    } else {
      others.push_back(j);
    }
  }
  return others;
}

}  // namespace hanbetsu
