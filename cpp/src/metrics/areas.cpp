// Areas under the ROC and precision-recall curves. Each is a sum over the curve's steps.
#include <algorithm>
#include <numeric>

#include "hanbetsu/metrics.hpp"
#include "metrics/ranking.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

using namespace metrics;

// The sum of term(flagged before the step, flagged after it).
template <class Term>
double sum_over_steps(const Bands& bands, const Term& term) {
  const std::vector<double> sums = bands.map_steps([&](const Steps& steps) {
    double sum = 0;
    for (std::size_t i = 1; i <= steps.size; ++i) sum += term(steps.flagged[i - 1], steps.flagged[i]);
    return sum;
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

// Both halves are summed, so that a perfect score gets exactly 1 whatever the rounding.
double weighted_auc(const Bands& bands) {
  const Weight total = bands.total_weight();
  const Weight scale = unit_scales(total);
  struct Areas {
    double under = 0;
    double over = 0;
  };
  Areas whole;
  for (const Areas& part : bands.map_steps([&](const Steps& steps) {
         Areas areas;
         for (std::size_t i = 1; i <= steps.size; ++i) {
           const double width =
               (steps.flagged[i].negatives - steps.flagged[i - 1].negatives) * scale.negatives;
           const double heights = steps.flagged[i].positives + steps.flagged[i - 1].positives;
           areas.under += width * (heights * scale.positives);
           areas.over += width * ((2 * total.positives - heights) * scale.positives);
         }
         return areas;
       })) {
    whole = {whole.under + part.under, whole.over + part.over};
  }
  return whole.under / (whole.under + whole.over);
}

struct Point {
  double x;
  double y;
};

// The area under the line between two points, where x lies within `range`.
double clipped_trapezoid(Point from, Point to, Interval range) {
  const double left = std::max(from.x, range.low);
  const double right = std::min(to.x, range.high);
  if (right <= left) return 0;
  const double middle = ((left - from.x) + (right - from.x)) / (2 * (to.x - from.x));
  return (right - left) * (from.y + middle * (to.y - from.y));
}

}  // namespace

double roc_auc(const Scored& data) {
  return data.weights.empty() ? count_pairs(data).auc() : weighted_auc(find_bands(data));
}

double average_precision(const Scored& data) {
  const Bands bands = find_bands(data);
  const double positives = bands.total_weight().positives;
  const double scale = unit_scales(bands.total_weight()).positives;
  const double sum = sum_over_steps(bands, [scale](Weight before, Weight after) {
    return (after.positives - before.positives) * scale * (after.positives / after.both());
  });
  return std::min(sum / (positives * scale), 1.0);
}

PartialAuc partial_auc(const Scored& data, Axis axis, Interval range) {
  if (!(range.low >= 0 && range.low < range.high && range.high <= 1)) {
    refuse("The range of a partial AUC is (", range.low, ", ", range.high,
           "). Give (low, high) with 0 <= low < high <= 1.");
  }
  const Bands bands = find_bands(data);
  const Weight total = bands.total_weight();
  if (total.negatives == 0 || total.positives == 0) return {undefined, undefined};

  if (axis == Axis::specificity) range = {1 - range.high, 1 - range.low};
  const auto point = [&](Weight flagged) {
    const Point roc{flagged.negatives / total.negatives, flagged.positives / total.positives};
    return axis == Axis::sensitivity ? Point{roc.y, 1 - roc.x} : roc;
  };
  const double area = sum_over_steps(bands, [&](Weight before, Weight after) {
    return clipped_trapezoid(point(before), point(after), range);
  });
  const double chance = clipped_trapezoid(point({}), point(total), range);
  return {area, (1 + (area - chance) / (range.high - range.low - chance)) / 2};
}

}  // namespace hanbetsu
