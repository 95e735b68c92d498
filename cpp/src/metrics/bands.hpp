// The rows, cut by score into bands. Band 0 has the highest scores, and tied rows share a band.
//
// Pairs of rows from different bands are settled by the bands' sizes, so every metric is a sum of independent
// pieces of work, one per band.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "hanbetsu/metrics.hpp"
#include "metrics/reading.hpp"
#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"

namespace hanbetsu::metrics {

template <class T>
struct ByClass {
  T negatives = 0;
  T positives = 0;

  [[nodiscard]] T both() const { return negatives + positives; }
  ByClass operator+(const ByClass& other) const {
    return {negatives + other.negatives, positives + other.positives};
  }
  ByClass operator-(const ByClass& other) const {
    return {negatives - other.negatives, positives - other.positives};
  }
};

using Rows = ByClass<std::size_t>;
using Weight = ByClass<double>;

/// A band's stretch of the ROC curve. Step i, from 1 to size, flags every row with a key up to keys[i], and
/// flagged[i] is the weight of those rows. flagged[0] is the weight of the earlier bands. Rows of weight 0
/// make no step.
struct Steps {
  Key* keys;
  Weight* flagged;
  std::size_t size = 0;
};

/// Roughly what ranking one row costs, in the units of parallel_for.
inline constexpr double work_per_row = 64;

/// What it takes to rank the rows within a band that may hold several keys.
class BandRanker {
 public:
  virtual ~BandRanker() = default;

  /// Twice the wins of the band's positives over its own negatives.
  [[nodiscard]] virtual std::uint64_t twice_wins(std::size_t band) const = 0;
  /// Writes the band's steps from index 1, with weights that count from the band's start; returns how many.
  virtual std::size_t write_steps(std::size_t band, Key* keys, Weight* flagged) const = 0;
};

class Bands {
 public:
  /// It may be null if every band will have an only key.
  explicit Bands(std::shared_ptr<const BandRanker> ranker = nullptr) : ranker_(std::move(ranker)) {}

  [[nodiscard]] std::size_t size() const { return bands_.size() - 1; }
  /// The key of all the band's rows, if they are known to share one.
  [[nodiscard]] std::optional<Key> only_key(std::size_t band) const { return bands_[band].only_key; }
  [[nodiscard]] Rows rows_before(std::size_t band) const { return bands_[band].rows_before; }
  [[nodiscard]] Rows rows_in(std::size_t band) const { return rows_before(band + 1) - rows_before(band); }
  [[nodiscard]] Rows total_rows() const { return bands_.back().rows_before; }
  [[nodiscard]] Weight total_weight() const { return bands_.back().weight_before; }

  [[nodiscard]] PairCount count_pairs() const;

  /// How many values each array of the band's steps needs room for.
  [[nodiscard]] std::size_t room_for_steps(std::size_t band) const {
    return 1 + (only_key(band) ? 1 : rows_in(band).both());
  }
  /// Fills the arrays and sets the size.
  void find_steps(std::size_t band, Steps& steps) const;

  /// Calls body(band) for every band, in parallel.
  template <class Body>
  void for_each(const Body& body) const {
    const std::size_t block = std::max<std::size_t>(1, size() * rows_per_task / rows_to_rank_);
    parallel_blocks(size(), block,
                    work_per_row * static_cast<double>(rows_to_rank_) / static_cast<double>(size()),
                    [&](Range bands) {
                      for (std::size_t band = bands.begin; band < bands.end; ++band) body(band);
                    });
  }

  /// body(band) for every band, in order.
  template <class Body>
  auto map(const Body& body) const {
    std::vector<decltype(body(0))> results(size());
    for_each([&](std::size_t band) { results[band] = body(band); });
    return results;
  }

  /// Returns body(the band's steps).
  template <class Body>
  auto with_steps(std::size_t band, const Body& body) const {
    const Scratch<Key> keys(room_for_steps(band));
    const Scratch<Weight> flagged(room_for_steps(band));
    Steps steps{keys.data(), flagged.data()};
    find_steps(band, steps);
    return body(steps);
  }

  template <class Body>
  auto map_steps(const Body& body) const {
    return map([&](std::size_t band) { return with_steps(band, body); });
  }

  /// Adds a band after the others. Without a weight, each row weighs 1.
  void append(Rows rows, std::optional<Weight> weight, std::optional<Key> only_key);

 private:
  static constexpr std::size_t rows_per_task = 2048;

  struct Band {
    Rows rows_before;
    Weight weight_before;
    std::optional<Key> only_key;
  };
  std::shared_ptr<const BandRanker> ranker_;
  std::vector<Band> bands_{1};  // With one more, which holds the totals.
  std::size_t rows_to_rank_ = 1;
};

/// Powers of two that bring each class's total weight near 1. Products of scaled weights are as exact as
/// those of the weights, and neither overflow nor vanish.
Weight unit_scales(Weight total);

}  // namespace hanbetsu::metrics
