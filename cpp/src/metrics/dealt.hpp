// Rows in any order, dealt by score into bands that each fit the cache. The caller's scores and labels are
// read once.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "hanbetsu/metrics.hpp"
#include "metrics/bands.hpp"
#include "metrics/splitters.hpp"
#include "runtime/memory.hpp"

namespace hanbetsu::metrics {

class DealtRows;

struct Deal {
  Bands bands;
  std::shared_ptr<const DealtRows> rows;
};

/// Takes checked data. Needs 8 bytes a row, and 4 more if there are weights or `keep_origins` is set.
Deal deal(const Scored& data, bool keep_origins = false);

class DealtRows final : public BandRanker {
 public:
  DealtRows(const Scored& data, std::size_t bands, bool keep_origins);

  // Both give the band's negatives and then its positives. A row's origin is its number in the caller's data.
  void copy_keys(std::size_t band, Key* keys) const;
  void copy_origins(std::size_t band, Row* origins) const;

  [[nodiscard]] std::uint64_t twice_wins(std::size_t band) const override;
  std::size_t write_steps(std::size_t band, Key* keys, Weight* flagged) const override;

 private:
  friend Deal deal(const Scored& data, bool keep_origins);

  [[nodiscard]] std::size_t bins() const { return 2 * band_rows_.size(); }
  unsigned deal_block(const Scored& data, const Splitters& splitters, Range block, double* bin_weights);
  void count_rows();
  template <class T>
  void copy(const Buffer<T>& from, std::size_t band, T* to) const;
  void tally(std::size_t band, Key* keys, Weight* weights) const;

  std::span<const double> weights_;
  std::vector<Rows> band_rows_;
  std::size_t block_rows_;
  std::size_t blocks_;
  // Each block of the caller's rows is ordered by bin within its own stretch of these two.
  Buffer<Key> keys_;
  Buffer<Row> origins_;
  Buffer<Row> starts_;  // For each block, where each bin starts and where the last ends.
};

}  // namespace hanbetsu::metrics
