// The Mann-Whitney count, in integers. A positive wins against every negative with a higher key.
#include "metrics/pairs.hpp"

#include <numeric>

#include "metrics/place.hpp"

namespace hanbetsu {
namespace metrics {
namespace {

// Up to this many rows are counted in one piece, with nothing allocated.
constexpr std::size_t few_rows = 1 << 14;

std::uint64_t sum_of_places(std::span<const Key> keys, std::span<const Key> probes) {
  const Scratch<std::uint32_t> places(probes.size());
  place(keys, probes, places.data());
  return std::accumulate(places.data(), places.data() + probes.size(), std::uint64_t{0});
}

// The smaller class makes the grid, which costs more per row than probing it.
std::uint64_t twice_wins(std::span<const Key> negatives, std::span<const Key> positives) {
  if (positives.size() <= negatives.size()) return sum_of_places(positives, negatives);
  return 2 * positives.size() * negatives.size() - sum_of_places(negatives, positives);
}

std::uint64_t twice_wins_within(const Bands& bands, std::size_t band) {
  const ByClass<std::size_t> rows = bands.rows_in(band);
  if (rows.negatives == 0 || rows.positives == 0 || bands.only_key(band))
    return rows.negatives * rows.positives;
  const Scratch<Key> keys(rows.both());
  bands.copy_keys(band, keys.data());
  return twice_wins({keys.data(), rows.negatives}, {keys.data() + rows.negatives, rows.positives});
}

PairCount count_few_pairs(const Scored& data) {
  check_scored(data);
  const std::size_t size = data.scores.size;
  const Scratch<Key> keys(2 * size);
  const Scratch<std::uint8_t> flags(size);
  read_keys(data.scores, {0, size}, keys.data());
  check_seen_labels(data, read_flags(data, {0, size}, flags.data()));

  // Each key is written to both lists, and only its own list moves on.
  Key* const negatives = keys.data();
  Key* const positives = keys.data() + size;
  std::size_t n_positives = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const Key key = keys[i];
    negatives[i - n_positives] = key;
    positives[n_positives] = key;
    n_positives += flags[i];
  }
  const std::size_t n_negatives = size - n_positives;
  return {twice_wins({negatives, n_negatives}, {positives, n_positives}), n_positives, n_negatives};
}

}  // namespace

PairCount count_pairs(const Bands& bands) {
  const std::vector<std::uint64_t> wins = bands.map([&](std::size_t band) -> std::uint64_t {
    return twice_wins_within(bands, band) +
           2 * bands.rows_before(band).positives * bands.rows_in(band).negatives;
  });
  const ByClass<std::size_t> total = bands.total_rows();
  return {std::accumulate(wins.begin(), wins.end(), std::uint64_t{0}), total.positives, total.negatives};
}

}  // namespace metrics

double PairCount::auc() const {
  return static_cast<double>(twice_wins) / static_cast<double>(2 * positives * negatives);
}

PairCount count_pairs(const Scored& data) {
  using namespace metrics;
  check_unweighted(data, "Counting pairs");
  return data.scores.size <= few_rows ? count_few_pairs(data) : metrics::count_pairs(Bands(data));
}

}  // namespace hanbetsu
