// The rows are ranked once. A resample counts how often each positive is drawn, in order of rank; running
// sums of those counts then give each drawn negative its losses by two look-ups.
#include "metrics/bootstrap.hpp"

#include <algorithm>
#include <numeric>

#include "metrics/random.hpp"
#include "runtime/interrupt.hpp"

namespace hanbetsu::metrics {
namespace {

constexpr std::size_t draws_between_checks = 1 << 18;

// How many positives outscore a negative, and how many at least tie with it.
struct Rivals {
  Row above;
  Row not_below;
};

Buffer<Rivals> rivals_of_negatives(const Bands& bands) {
  Buffer<Rivals> rivals(bands.total_rows().negatives);
  bands.for_each([&](std::size_t band) {
    bands.with_steps(band, [&](const Steps& steps) {
      for (std::size_t i = 1; i <= steps.size; ++i) {
        const Weight before = steps.flagged[i - 1];
        const Weight after = steps.flagged[i];
        std::fill(rivals.data() + static_cast<Row>(before.negatives),
                  rivals.data() + static_cast<Row>(after.negatives),
                  Rivals{static_cast<Row>(before.positives), static_cast<Row>(after.positives)});
      }
    });
  });
  return rivals;
}

// Calls body(index) for `size` indices drawn with replacement from `size`.
template <class Body>
void draw(Random& random, std::size_t size, const Body& body) {
  for (std::size_t first = 0; first < size; first += draws_between_checks) {
    if (first > 0) check_interrupt();
    const std::size_t last = std::min(size, first + draws_between_checks);
    for (std::size_t i = first; i < last; ++i) body(random.below(size));
  }
}

double resampled_auc(const Buffer<Rivals>& rivals, std::size_t positives, Random random) {
  const Scratch<Row> drawn(positives + 1);
  std::fill_n(drawn.data(), positives + 1, 0);
  draw(random, positives, [&](std::size_t i) { ++drawn[i + 1]; });
  std::partial_sum(drawn.data(), drawn.data() + positives + 1, drawn.data());
  std::uint64_t twice_wins = 0;
  draw(random, rivals.size(), [&](std::size_t i) {
    twice_wins += std::uint64_t{drawn[rivals[i].above]} + drawn[rivals[i].not_below];
  });
  return PairCount{twice_wins, positives, rivals.size()}.auc();
}

}  // namespace

std::vector<double> resampled_aucs(const Bands& bands, std::size_t resamples, std::uint64_t seed) {
  const Buffer<Rivals> rivals = rivals_of_negatives(bands);
  const Rows rows = bands.total_rows();
  std::vector<double> aucs(resamples);
  const std::size_t block = divide_up(draws_between_checks / 16, rows.both());
  parallel_blocks(resamples, block, work_per_row * static_cast<double>(rows.both()), [&](Range range) {
    for (std::size_t i = range.begin; i < range.end; ++i)
      aucs[i] = resampled_auc(rivals, rows.positives, Random(seed, i));
  });
  return aucs;
}

}  // namespace hanbetsu::metrics
