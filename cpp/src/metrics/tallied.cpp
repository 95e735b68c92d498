// Rows with few distinct scores are counted in a hash table, and each score becomes a band.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <vector>

#include "hanbetsu/runtime.hpp"
#include "metrics/ranking.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/stages.hpp"

namespace hanbetsu::metrics {
namespace {

// Past either of these, dealing the rows out is as fast.
constexpr std::size_t most_keys = 1 << 16;
constexpr std::size_t least_rows_per_key = 24;
// A key that misses its first slot costs a mispredicted branch, so the table is kept sparse.
constexpr std::size_t slots_per_key = 4;
// Keys that collide more than this are dealt out instead, which bounds the time.
constexpr std::size_t longest_search = 64;
// For all the tables together, should each grow to the limit.
constexpr std::size_t bytes_per_row = 12;
constexpr std::size_t block_rows = 1 << 15;
constexpr double work_per_count = 10;

struct Slot {
  Key key = 0;
  std::array<Row, 2> rows = {};  // Negatives and positives.

  [[nodiscard]] Row both() const { return rows[0] + rows[1]; }
};

class Tally {
 public:
  Tally(std::size_t expected_keys, std::size_t limit)
      : slots_(std::bit_ceil(slots_per_key * expected_keys)), limit_(limit) {}

  /// Whether it has given up.
  [[nodiscard]] bool overflowed() const { return keys_ > limit_; }

  /// Returns SeenLabel bits.
  unsigned add_rows(const Scored& data, Range rows) {
    std::array<Key, chunk_rows> keys;
    std::array<std::uint8_t, chunk_rows> flags;
    std::array<std::uint16_t, chunk_rows> missed;
    unsigned seen = 0;
    for (std::size_t first = rows.begin; first < rows.end && !overflowed(); first += chunk_rows) {
      const Range chunk{first, std::min(rows.end, first + chunk_rows)};
      read_keys(data.scores, chunk, keys.data());
      seen |= read_flags(data, chunk, flags.data());
      const std::size_t n_missed =
          add_known(keys.data(), flags.data(), chunk.size(), ahead_of(data.scores, chunk), missed.data());
      for (const std::size_t i : std::span(missed.data(), n_missed)) ++find(keys[i]).rows[flags[i]];
    }
    return seen;
  }

  void add_slots(const std::vector<Slot>& slots) {
    for (const Slot& other : slots) {
      if (other.both() == 0 || overflowed()) continue;
      Slot& slot = find(other.key);
      slot.rows = {slot.rows[0] + other.rows[0], slot.rows[1] + other.rows[1]};
    }
  }

  [[nodiscard]] std::vector<Slot> occupied() const {
    std::vector<Slot> found(slots_.size() / slots_per_key + 3);
    std::size_t size = 0;
    for (const Slot& slot : slots_) {
      found[size] = slot;
      size += slot.both() > 0 ? 1 : 0;
    }
    found.resize(size);
    return found;
  }

 private:
  [[nodiscard]] int shift() const { return 64 - std::countr_zero(slots_.size()); }

  static std::size_t first_slot(Key key, int shift) {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    return (static_cast<std::uint64_t>(key) * golden_ratio) >> shift;
  }

  // Counts the rows whose key is in its first slot, and lists the others. An empty slot holds key 0, so that
  // one key may move in without being counted.
  [[gnu::noinline]] std::size_t add_known(const Key* keys, const std::uint8_t* flags, std::size_t size,
                                          Lookahead::Stream ahead, std::uint16_t* missed) {
    Slot* const slots = slots_.data();
    const int bits = shift();
    std::size_t n_missed = 0;
    Row unused = 0;
    in_stages<asking_steps>(
        0, size,
        [&](std::size_t i) {
          if (i % asking_steps == 0) ahead();
          Slot& slot = slots[first_slot(keys[i], bits)];
          if (slot.key == keys[i]) [[likely]]
            return &slot.rows[flags[i]];
          missed[n_missed++] = static_cast<std::uint16_t>(i);
          return &unused;
        },
        [](std::size_t, Row* rows) { ++*rows; });
    return n_missed;
  }

  Slot& find(Key key) {
    if (slots_per_key * keys_ >= slots_.size() && keys_ < limit_) grow();
    const std::size_t first = first_slot(key, shift());
    for (std::size_t step = 0; step < longest_search; ++step) {
      Slot& slot = slots_[(first + step) & (slots_.size() - 1)];
      if (slot.both() == 0) {
        slot.key = key;
        ++keys_;
      }
      if (slot.key == key) return slot;
    }
    keys_ = limit_ + 1;
    return slots_[first];
  }

  void grow() {
    Tally larger(std::min(slots_.size(), limit_), limit_);
    larger.add_slots(slots_);
    *this = std::move(larger);
  }

  std::vector<Slot> slots_;
  std::size_t limit_;
  std::size_t keys_ = 0;
};

// Chao's estimate, from the keys that the first rows hold once and twice. They are enough rows for `limit`
// keys to give about a dozen pairs.
std::size_t estimate_keys(const Scored& data, std::size_t limit) {
  const auto rows = static_cast<std::size_t>(5 * std::sqrt(limit));
  Tally sample(rows, rows);
  sample.add_rows(data, {0, rows});
  if (sample.overflowed()) return data.scores.size;
  const std::vector<Slot> slots = sample.occupied();
  const auto once = static_cast<std::size_t>(std::ranges::count(slots, 1, &Slot::both));
  const auto twice = static_cast<std::size_t>(std::ranges::count(slots, 2, &Slot::both));
  return slots.size() + once * once / (2 * twice + 1);
}

// Each thread counts into a table of its own. The sums are integers, so it does not matter which takes what.
std::optional<std::vector<Slot>> count_keys(const Scored& data, std::size_t expected, std::size_t limit) {
  const std::size_t size = data.scores.size;
  const std::size_t affordable = bytes_per_row * size / (slots_per_key * limit * sizeof(Slot));
  const std::size_t tables =
      std::min({divide_up(size, block_rows), affordable, static_cast<std::size_t>(get_num_threads())});
  // A few keys get room to spare, which costs little and makes collisions rare.
  const std::size_t room = std::max(expected, std::min(limit, std::min<std::size_t>(16 * expected, 4096)));
  std::vector<std::optional<Tally>> tallies(tables);
  std::atomic<std::size_t> next = 0;
  std::atomic<unsigned> seen = 0;
  parallel_for(tables, work_per_count * static_cast<double>(size), [&](std::size_t table) {
    Tally& tally = tallies[table].emplace(room, limit);
    for (std::size_t first = next.fetch_add(block_rows); first < size; first = next.fetch_add(block_rows)) {
      if (first > 0) check_interrupt();
      seen |= tally.add_rows(data, {first, std::min(size, first + block_rows)});
      if (tally.overflowed()) next = size;
    }
  });
  if (std::ranges::any_of(tallies, [](const auto& tally) { return tally->overflowed(); })) return {};
  check_seen_labels(data, seen);
  Tally& total = *tallies.front();
  for (std::size_t table = 1; table < tables; ++table) total.add_slots(tallies[table]->occupied());
  if (total.overflowed()) return {};
  return total.occupied();
}

}  // namespace

std::optional<Bands> tallied_bands(const Scored& data) {
  if (!data.weights.empty()) return {};
  const std::size_t limit = std::min(most_keys, std::bit_floor(data.scores.size / least_rows_per_key));
  const std::size_t expected = estimate_keys(data, limit);
  if (expected > limit) return {};
  std::optional<std::vector<Slot>> slots = count_keys(data, expected, limit);
  if (!slots || slots->size() > limit) return {};

  std::ranges::sort(*slots, {}, &Slot::key);
  Bands bands;
  for (const Slot& slot : *slots) bands.append({slot.rows[0], slot.rows[1]}, {}, slot.key);
  return bands;
}

}  // namespace hanbetsu::metrics
