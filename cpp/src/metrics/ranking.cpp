#include "metrics/ranking.hpp"

#include "metrics/dealt.hpp"
#include "metrics/place.hpp"
#include "runtime/stages.hpp"

namespace hanbetsu {
namespace metrics {
namespace {

// Below this many rows, looking for a short cut costs as much as it could save.
constexpr std::size_t least_rows_for_short_cut = 512;

std::optional<Bands> short_cut(const Scored& data) {
  if (data.scores.size < least_rows_for_short_cut) return {};
  std::optional<Bands> bands = presorted_bands(data);
  return bands ? std::move(bands) : tallied_bands(data);
}

PairCount count_in_one_piece(const Scored& data) {
  const std::size_t size = data.scores.size;
  const Scratch<Key> keys(2 * size);
  const Scratch<std::uint8_t> flags(size);
  read_keys(data.scores, {0, size}, keys.data());
  check_seen_labels(data, read_flags(data, {0, size}, flags.data()));

  // Each key is written to both lists, and only its own list moves on.
  Key* const negatives = keys.data();
  Key* const positives = keys.data() + size;
  std::size_t n_positives = 0;
  in_stages<8>(
      0, size, [&](std::size_t i) { return flags[i]; },
      [&](std::size_t i, std::uint8_t flag) {
        const Key key = keys[i];
        negatives[i - n_positives] = key;
        positives[n_positives] = key;
        n_positives += flag;
      });
  const std::size_t n_negatives = size - n_positives;
  return {count_twice_wins({negatives, n_negatives}, {positives, n_positives}), n_positives, n_negatives};
}

}  // namespace

Bands find_bands(const Scored& data) {
  check_scored(data);
  std::optional<Bands> bands = short_cut(data);
  return bands ? std::move(*bands) : deal(data).bands;
}

}  // namespace metrics

double PairCount::auc() const {
  return static_cast<double>(twice_wins) / static_cast<double>(2 * positives * negatives);
}

PairCount count_pairs(const Scored& data) {
  using namespace metrics;
  check_unweighted(data, "Counting pairs");
  check_scored(data);
  if (const std::optional<Bands> bands = short_cut(data)) return bands->count_pairs();
  if (const std::optional<PairCount> pairs = count_pairs_with_rare_class(data)) return *pairs;
  if (data.scores.size <= one_band_rows) return count_in_one_piece(data);
  return deal(data).bands.count_pairs();
}

}  // namespace hanbetsu
