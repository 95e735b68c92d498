// Rows that come in order of score are cut where they lie. One pass confirms the order and counts the pairs.
//
// "Forward" means in the caller's order, which is best first only if the scores fall.
#include <algorithm>
#include <array>
#include <atomic>
#include <ranges>
#include <vector>

#include "metrics/ranking.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/interrupt.hpp"

namespace hanbetsu::metrics {
namespace {

constexpr std::size_t band_rows = 1 << 13;
// The order is first tried on this many rows, spread evenly.
constexpr std::size_t spot_checks = 16;
constexpr double work_per_scan = 8;
constexpr std::size_t rows_between_checks = 1 << 20;

struct Stretch {
  Range rows;
  Key first_key = 0;
  Key last_key = 0;
  Rows counts = {};
  Weight weight = {};
  std::uint64_t twice_leads = 0;  // 2 for each positive that lies forward of a negative, and 1 if they tie.
};

// Counts leads over a stretch, a chunk at a time.
class LeadCounter {
 public:
  void add(const Key* keys, const std::uint8_t* flags, std::size_t size, ChunkOrder order, ChunkSums sums) {
    const Rows rows{size - sums.positives, sums.positives};
    twice_leads_ += 2 * counts_.positives * rows.negatives;
    counts_ = counts_ + rows;
    if (!order.rises && !order.falls && order.ties) {  // The whole chunk extends the latest run.
      twice_leads_ += (run_.negatives + rows.negatives) * rows.positives - run_.positives * rows.negatives;
      run_ = run_ + rows;
      return;
    }
    // A positive leads the rows after it, less those that are positive too.
    twice_leads_ += 2 * sums.rows_after_positives - rows.positives * (rows.positives - 1);
    if (order.ties) {
      halve_ties(keys, flags, size);
    } else {
      run_ = {1U - flags[size - 1], flags[size - 1]};
    }
  }

  [[nodiscard]] Rows counts() const { return counts_; }
  [[nodiscard]] std::uint64_t twice_leads() const { return twice_leads_; }

 private:
  // A tied pair has so far counted 2 if its positive came first, and else 0. keys[-1] is the row before.
  void halve_ties(const Key* keys, const std::uint8_t* flags, std::size_t size) {
    auto [negatives, positives] = run_;
    std::uint64_t change = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t same_run = keys[i] == keys[i - 1] ? ~std::size_t{0} : 0;
      const std::size_t flag = flags[i];
      negatives &= same_run;
      positives &= same_run;
      change += (negatives & -flag) - (positives & (flag - 1));
      negatives += 1 - flag;
      positives += flag;
    }
    twice_leads_ += change;
    run_ = {negatives, positives};
  }

  Rows counts_;
  Rows run_;  // Of the latest key.
  std::uint64_t twice_leads_ = 0;
};

class PresortedRows final : public BandRanker {
 public:
  PresortedRows(const Scored& data, bool best_first) : data_(data), best_first_(best_first) {}

  /// Cuts and scans the rows. Returns whether they are in order.
  bool scan() {
    cut();
    std::atomic<bool> in_order = true;
    std::atomic<unsigned> seen = 0;
    parallel_for(
        stretches_.size(), work_per_scan * static_cast<double>(data_.scores.size), [&](std::size_t i) {
          const std::optional<unsigned> labels = in_order ? scan_stretch(stretches_[i]) : std::nullopt;
          if (!labels) in_order = false;
          seen |= labels.value_or(0);
        });
    const auto overlap = [&](const Stretch& a, const Stretch& b) {
      return !precedes(a.last_key, b.first_key);
    };
    if (!in_order || std::ranges::adjacent_find(stretches_, overlap) != stretches_.end()) return false;
    check_seen_labels(data_, seen);
    if (!best_first_) std::ranges::reverse(stretches_);
    return true;
  }

  /// After scan(), one per band.
  [[nodiscard]] const std::vector<Stretch>& stretches() const { return stretches_; }

  [[nodiscard]] bool precedes(Key a, Key b) const { return best_first_ ? a < b : a > b; }

  [[nodiscard]] std::uint64_t twice_wins(std::size_t band) const override {
    const Stretch& stretch = stretches_[band];
    return best_first_ ? stretch.twice_leads
                       : 2 * stretch.counts.negatives * stretch.counts.positives - stretch.twice_leads;
  }

  std::size_t write_steps(std::size_t band, Key* keys, Weight* flagged) const override {
    const Range rows = stretches_[band].rows;
    const Scratch<Key> own_keys(rows.size());
    const Scratch<std::uint8_t> flags(rows.size());
    read_keys(data_.scores, rows, own_keys.data());
    read_flags(data_, rows, flags.data());
    const double* const weights = data_.weights.empty() ? nullptr : &data_.weights[rows.begin];
    const std::size_t stride = best_first_ ? 1 : ~std::size_t{0};
    std::size_t size = 0;
    Key latest = 0;
    Weight sum;
    for (std::size_t left = rows.size(), i = best_first_ ? 0 : left - 1; left > 0; --left, i += stride) {
      if (weights != nullptr && weights[i] == 0) continue;
      size += size == 0 || own_keys[i] != latest ? 1 : 0;
      keys[size] = latest = own_keys[i];
      flagged[size] = sum = sum + split(weights == nullptr ? 1 : weights[i], flags[i]);
    }
    return size;
  }

 private:
  static Weight split(double weight, std::uint8_t flag) {
    static constexpr std::array<Weight, 2> shares{{{1, 0}, {0, 1}}};
    return {weight * shares[flag].negatives, weight * shares[flag].positives};
  }

  // A run of ties that a cut would break becomes a stretch of its own.
  void cut() {
    const std::size_t size = data_.scores.size;
    std::size_t begin = 0;
    const auto cut_at = [&](std::size_t end) {
      if (end > begin) stretches_.push_back({{begin, end}});
      begin = end;
    };
    while (begin + band_rows < size) {
      const std::size_t end = begin + band_rows;
      const Key key = read_key(data_.scores, end);
      const auto tied = [&](std::size_t row) { return read_key(data_.scores, row) == key; };
      if (tied(end - 1)) {
        cut_at(first_where({begin, end}, tied));
        cut_at(first_where({end + 1, size}, std::not_fn(tied)));
      } else {
        cut_at(end);
      }
    }
    cut_at(size);
  }

  template <class Condition>
  static std::size_t first_where(Range rows, const Condition& condition) {
    while (rows.size() > 0) {
      const std::size_t middle = rows.begin + rows.size() / 2;
      rows = condition(middle) ? Range{rows.begin, middle} : Range{middle + 1, rows.end};
    }
    return rows.begin;
  }

  // Gives SeenLabel bits if the stretch is in order.
  std::optional<unsigned> scan_stretch(Stretch& stretch) const {
    const ReadingTiles& tile = tiles<ReadingTiles>();
    constexpr std::size_t margin = max_lanes<Key>;
    alignas(64) std::array<Key, margin + chunk_rows> buffer;
    std::array<std::uint8_t, chunk_rows> flags;
    Key* const keys = buffer.data() + margin;
    LeadCounter leads;
    unsigned seen = 0;
    for (std::size_t first = stretch.rows.begin; first < stretch.rows.end; first += chunk_rows) {
      const Range chunk{first, std::min(stretch.rows.end, first + chunk_rows)};
      read_keys(data_.scores, chunk, keys);
      seen |= read_flags(data_, chunk, flags.data());
      const std::size_t fresh = first == stretch.rows.begin ? 1 : 0;
      if (fresh == 1) stretch.first_key = stretch.last_key = keys[0];
      keys[-1] = stretch.last_key;
      stretch.last_key = keys[chunk.size() - 1];
      const ChunkOrder order = tile.order_of(keys + fresh - 1, chunk.size() + 1 - fresh);
      if (best_first_ ? order.falls : order.rises) return {};
      leads.add(keys, flags.data(), chunk.size(), order, tile.sums_of(flags.data(), chunk.size()));
      if (!data_.weights.empty()) add_weights(chunk, flags.data(), stretch.weight);
      if ((chunk.end - stretch.rows.begin) % rows_between_checks == 0) check_interrupt();
    }
    stretch.counts = leads.counts();
    stretch.twice_leads = leads.twice_leads();
    return seen;
  }

  void add_weights(Range chunk, const std::uint8_t* flags, Weight& total) const {
    Weight sum;
    for (std::size_t i = 0; i < chunk.size(); ++i)
      sum = sum + split(data_.weights[chunk.begin + i], flags[i]);
    total = total + sum;
  }

  Scored data_;
  bool best_first_;
  std::vector<Stretch> stretches_;
};

// Whether the best score comes first, if the spot checks find the rows in order.
std::optional<bool> apparent_order(const Column& scores) {
  bool rises = false;
  bool falls = false;
  Key previous = read_key(scores, 0);
  for (std::size_t spot = 1; spot <= spot_checks; ++spot) {
    const Key key = read_key(scores, spot * (scores.size - 1) / spot_checks);
    rises |= key > previous;
    falls |= key < previous;
    if (rises && falls) return {};
    previous = key;
  }
  return rises;
}

}  // namespace

std::optional<Bands> presorted_bands(const Scored& data) {
  const std::optional<bool> best_first = apparent_order(data.scores);
  if (!best_first) return {};
  const auto rows = std::make_shared<PresortedRows>(data, *best_first);
  if (!rows->scan()) return {};
  Bands bands(rows);
  for (const Stretch& stretch : rows->stretches()) {
    bands.append(stretch.counts, data.weights.empty() ? std::nullopt : std::optional(stretch.weight),
                 stretch.first_key == stretch.last_key ? std::optional(stretch.first_key) : std::nullopt);
  }
  return bands;
}

}  // namespace hanbetsu::metrics
