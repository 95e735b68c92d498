#include "svm/support.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "svm/pairs.hpp"
#include "svm/points.hpp"

namespace hanbetsu::svm {
namespace {

struct Share {
  Index row;
  Index own_class;
  Index other_class;
  double coefficient;
};

void share_out(const Sample& sample, Index point, double bound_per_weight, Share whole,
               std::vector<Share>& shares) {
  // What is left after subtracting bounds may be rounding alone.
  const double dust = 1e-13 * std::abs(whole.coefficient);
  double left = std::abs(whole.coefficient);
  for (Index at = sample.row_starts[point]; at < sample.row_starts[point + 1] && left > dust; ++at) {
    const double bound = bound_per_weight * sample.row_weights[at];
    const double part = left >= bound - dust ? bound : left;
    left -= part;
    shares.push_back(
        {sample.rows[at], whole.own_class, whole.other_class, std::copysign(part, whole.coefficient)});
  }
}

}  // namespace

void collect_support(const Sample& sample, std::span<const PairSolution> pairs, double c,
                     std::span<const double> class_factors, SvmSolution& solution) {
  const std::vector<ClassPair> classes = class_pairs(sample.n_classes());
  std::vector<Share> shares;
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    for (std::size_t k = 0; k < pairs[p].points.size(); ++k) {
      const double coefficient = pairs[p].coefficients[k];
      const auto own = static_cast<Index>(coefficient > 0 ? classes[p].positive : classes[p].negative);
      const auto other = static_cast<Index>(classes[p].positive + classes[p].negative - own);
      share_out(sample, pairs[p].points[k], c * class_factors[own], {0, own, other, coefficient}, shares);
    }
  }

  constexpr Index none = ~Index{0};
  std::vector<Index> place(std::ranges::max(sample.rows) + 1, none);  // First a row's class, then its column.
  solution.support_counts.assign(sample.n_classes(), 0);
  for (const Share& share : shares) {
    if (std::exchange(place[share.row], share.own_class) == none) ++solution.support_counts[share.own_class];
  }
  std::vector<Index> next = {0};
  for (const std::int64_t count : solution.support_counts)
    next.push_back(next.back() + static_cast<Index>(count));
  solution.support.resize(next.back());
  for (Index row = 0; row < place.size(); ++row) {
    if (place[row] == none) continue;
    place[row] = next[place[row]]++;
    solution.support[place[row]] = row;
  }
  solution.coefficients.assign((sample.n_classes() - 1) * solution.support.size(), 0);
  for (const Share& share : shares) {
    const std::size_t line = coefficient_row(share.own_class, share.other_class);
    solution.coefficients[line * solution.support.size() + place[share.row]] = share.coefficient;
  }
}

OwnedTable collect_weights(std::span<const PairSolution> pairs, std::size_t n_features, Indices used) {
  OwnedTable table{0, n_features, {}, {0}};
  for (const PairSolution& pair : pairs) {
    Terms weights = pair.weights;
    for (Index& feature : weights.variables) feature = used.empty() ? feature : used[feature];
    append_row(table, {weights.values.data(), weights.variables.data(),
                       static_cast<Index>(weights.values.size()), 0});
  }
  return table;
}

}  // namespace hanbetsu::svm
