#include "metrics/bands.hpp"

#include <cmath>
#include <limits>
#include <numeric>

namespace hanbetsu::metrics {

void Bands::append(Rows rows, std::optional<Weight> weight, std::optional<Key> only_key) {
  const Weight counted{static_cast<double>(rows.negatives), static_cast<double>(rows.positives)};
  bands_.back().only_key = only_key;
  bands_.push_back({total_rows() + rows, total_weight() + weight.value_or(counted), {}});
  rows_to_rank_ += only_key ? 1 : rows.both();
  if (weight) check_total_weight(total_weight().both());
}

PairCount Bands::count_pairs() const {
  const std::vector<std::uint64_t> wins = map([&](std::size_t band) -> std::uint64_t {
    const Rows rows = rows_in(band);
    const std::uint64_t pairs = rows.negatives * rows.positives;
    const std::uint64_t within = pairs == 0 || only_key(band) ? pairs : ranker_->twice_wins(band);
    return within + 2 * rows_before(band).positives * rows.negatives;
  });
  return {std::accumulate(wins.begin(), wins.end(), std::uint64_t{0}), total_rows().positives,
          total_rows().negatives};
}

void Bands::find_steps(std::size_t band, Steps& steps) const {
  const Weight start = bands_[band].weight_before;
  const Weight end = bands_[band + 1].weight_before;
  if (const std::optional<Key> key = only_key(band)) {
    steps.keys[1] = *key;
    steps.size = (end - start).both() > 0 ? 1 : 0;
  } else {
    steps.size = ranker_->write_steps(band, steps.keys, steps.flagged);
  }
  // The band's total was summed in another order, and rounding must not make the curve turn back.
  std::transform(steps.flagged + 1, steps.flagged + std::max<std::size_t>(steps.size, 1), steps.flagged + 1,
                 [=](Weight within) {
                   const auto [negatives, positives] = start + within;
                   return Weight{negatives < end.negatives ? negatives : end.negatives,
                                 positives < end.positives ? positives : end.positives};
                 });
  steps.flagged[steps.size] = end;
  steps.flagged[0] = start;
}

Weight unit_scales(Weight total) {
  const auto scale = [](double weight) {
    return std::ldexp(1.0, -std::ilogb(std::max(weight, std::numeric_limits<double>::min())));
  };
  return {scale(total.negatives), scale(total.positives)};
}

}  // namespace hanbetsu::metrics
