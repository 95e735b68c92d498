// Placing a band's keys among themselves gives each the middle position of its ties in sorted order. Each
// row adds its weight at that position, and one sweep closes the gaps and takes running sums.
#include "metrics/steps.hpp"

#include <algorithm>
#include <cmath>

#include "metrics/place.hpp"

namespace hanbetsu::metrics {
namespace {

// Leaves each distinct key, and the weight of its rows, at a position from 1 to the number of rows.
void tally(const Bands& bands, std::size_t band, const Steps& steps) {
  const ByClass<std::size_t> rows = bands.rows_in(band);
  const std::size_t size = rows.both();
  const Scratch<Key> keys(size);
  const Scratch<std::uint32_t> places(size);
  bands.copy_keys(band, keys.data());
  place({keys.data(), size}, {keys.data(), size}, places.data());

  std::fill_n(steps.flagged, size + 1, ByClass<double>{});
  const auto add_rows = [&](const auto& weight_of) {
    const auto add = [&](Range members, double ByClass<double>::* side) {
      for (std::size_t i = members.begin; i < members.end; ++i) {
        const std::size_t position = (places[i] + 1) / 2;
        steps.keys[position] = keys[i];
        steps.flagged[position].*side += weight_of(i);
      }
    };
    add({0, rows.negatives}, &ByClass<double>::negatives);
    add({rows.negatives, size}, &ByClass<double>::positives);
  };
  if (bands.weights().empty()) return add_rows([](std::size_t) { return 1.0; });

  // Fetched in a loop of their own, many weights are on their way from memory at once.
  const Scratch<Row> origins(size);
  const Scratch<double> weights(size);
  bands.copy_rows(band, origins.data());
  std::transform(origins.data(), origins.data() + size, weights.data(),
                 [all = bands.weights()](Row row) { return all[row]; });
  add_rows([&](std::size_t i) { return weights[i]; });
}

}  // namespace

std::size_t room_for_steps(const Bands& bands, std::size_t band) {
  return 1 + (bands.only_key(band) ? 1 : bands.rows_in(band).both());
}

void find_steps(const Bands& bands, std::size_t band, Steps& steps) {
  const ByClass<double> start = bands.weight_before(band);
  const ByClass<double> end = bands.weight_before(band + 1);
  std::size_t size = 0;
  if (const std::optional<Key> key = bands.only_key(band)) {
    steps.keys[1] = *key;
    size = (end - start).both() > 0 ? 1 : 0;
  } else {
    tally(bands, band, steps);
    const std::size_t positions = bands.rows_in(band).both();
    ByClass<double> sum;
    for (std::size_t position = 1; position <= positions; ++position) {
      const ByClass<double> weight = steps.flagged[position];
      sum = {sum.negatives + weight.negatives, sum.positives + weight.positives};
      steps.keys[size + 1] = steps.keys[position];
      // The band's total was summed in another order, and rounding must not make the curve turn back.
      steps.flagged[size + 1] = {std::min(start.negatives + sum.negatives, end.negatives),
                                 std::min(start.positives + sum.positives, end.positives)};
      size += weight.both() > 0 ? 1 : 0;
    }
  }
  steps.flagged[size] = end;
  steps.flagged[0] = start;
  steps.size = size;
}

ByClass<double> unit_scales(ByClass<double> total) {
  const auto scale = [](double weight) {
    return std::ldexp(1.0, -std::ilogb(std::max(weight, std::numeric_limits<double>::min())));
  };
  return {scale(total.negatives), scale(total.positives)};
}

}  // namespace hanbetsu::metrics
