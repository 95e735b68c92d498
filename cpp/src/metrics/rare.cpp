// Pairs when one class is rare. Its keys alone are laid out on a grid, and then every score is streamed past
// them, with no need to tell the classes apart: R rare rows place among themselves to a sum of R^2.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <numeric>

#include "metrics/place.hpp"
#include "metrics/ranking.hpp"

namespace hanbetsu::metrics {
namespace {

// One thread builds the grid, and all look up in it at random, so it must be small and fit the cache.
constexpr std::size_t least_rows_per_rare = 32;
constexpr std::size_t most_rare = 1 << 18;
constexpr std::size_t spot_checks = 4;
constexpr std::size_t least_rows = 2 * spot_checks * chunk_rows;
constexpr std::size_t label_block_rows = 1 << 16;
constexpr std::size_t least_score_block_rows = 1 << 13;
constexpr double work_per_label = 4;

// The flag of the class that a few chunks show to have no more than `limit` rows in all.
std::optional<std::uint8_t> apparently_rare(const Scored& data, std::size_t limit) {
  std::array<std::uint8_t, chunk_rows> flags;
  std::size_t positives = 0;
  for (std::size_t spot = 0; spot < spot_checks; ++spot) {
    const std::size_t first = spot * (data.labels.size - chunk_rows) / (spot_checks - 1);
    read_flags(data, {first, first + chunk_rows}, flags.data());
    positives += std::accumulate(flags.begin(), flags.end(), std::uint16_t{0}, std::plus<std::uint16_t>());
  }
  constexpr std::size_t checked = spot_checks * chunk_rows;
  if (std::min(positives, checked - positives) * data.labels.size > limit * checked) return {};
  return 2 * positives < checked ? 1 : 0;
}

// `keys` has room for `limit`. Gives the class's size, unless it is larger.
std::optional<std::size_t> collect_keys(const Scored& data, std::uint8_t flag, std::size_t limit, Key* keys) {
  std::atomic<std::size_t> size = 0;
  std::atomic<unsigned> seen = 0;
  parallel_blocks(data.labels.size, label_block_rows, work_per_label, [&](Range block) {
    if (size > limit) return;
    const Scratch<std::uint8_t> flags(block.size() + 1);
    const Scratch<Row> rows(block.size());
    seen |= read_flags(data, block, flags.data());
    flags[block.size()] = flag;  // Ends the last search.
    std::size_t found = 0;
    for (std::size_t i = 0;; ++i) {
      i = static_cast<const std::uint8_t*>(std::memchr(&flags[i], flag, block.size() + 1 - i)) - flags.data();
      if (i == block.size()) break;
      rows[found++] = static_cast<Row>(block.begin + i);
    }
    const std::size_t offset = size.fetch_add(found);
    if (offset + found <= limit) read_keys_at(data.scores, {rows.data(), found}, keys + offset);
  });
  if (size > limit) return {};
  check_seen_labels(data, seen);
  return size;
}

}  // namespace

std::optional<PairCount> count_pairs_with_rare_class(const Scored& data) {
  const std::size_t size = data.scores.size;
  if (size < least_rows) return {};
  const std::size_t limit = std::min(most_rare, size / least_rows_per_rare);
  const std::optional<std::uint8_t> flag = apparently_rare(data, limit);
  if (!flag) return {};
  const Scratch<Key> keys(limit);
  const std::optional<std::size_t> found = collect_keys(data, *flag, limit, keys.data());
  if (!found) return {};

  const std::size_t rare = *found;
  const Placer placer({keys.data(), rare}, size);
  std::atomic<std::uint64_t> sum = 0;
  // Each block may have to lay the crowded cells out again, so it is no smaller than the grid.
  parallel_blocks(size, std::max(least_score_block_rows, rare), work_per_row / 2, [&](Range block) {
    const Scratch<Key> probes(block.size());
    read_keys(data.scores, block, probes.data());
    sum += placer.sum_of_places({probes.data(), block.size()});
  });
  // The bounds matter only if another thread has changed the scores.
  const std::uint64_t most = 2 * rare * (size - rare);
  const std::uint64_t rare_wins =
      std::clamp<std::uint64_t>(sum, rare * rare, rare * rare + most) - rare * rare;
  return *flag == 1 ? PairCount{rare_wins, rare, size - rare}
                    : PairCount{most - rare_wins, size - rare, rare};
}

}  // namespace hanbetsu::metrics
