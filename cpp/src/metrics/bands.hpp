// The rows, dealt by score into bands that each fit the cache. Band 0 has the highest scores.
//
// Pairs of rows from different bands are settled by the bands' sizes, so every metric is a sum of
// independent pieces of work, one per band. The caller's scores and labels are read once.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "hanbetsu/metrics.hpp"
#include "metrics/reading.hpp"
#include "metrics/splitters.hpp"
#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"

namespace hanbetsu::metrics {

template <class T>
struct ByClass {
  T negatives = 0;
  T positives = 0;

  [[nodiscard]] T both() const { return negatives + positives; }
  ByClass operator-(const ByClass& other) const {
    return {negatives - other.negatives, positives - other.positives};
  }
};

/// Roughly what one row costs in either stage, in the units of parallel_for.
inline constexpr double work_per_row = 30;

class Bands {
 public:
  /// Takes 8 bytes a row, and 4 more if there are weights or `keep_rows` is set.
  explicit Bands(const Scored& data, bool keep_rows = false);

  [[nodiscard]] std::size_t size() const { return splitters_.bands(); }
  [[nodiscard]] std::optional<Key> only_key(std::size_t band) const { return splitters_.only_key(band); }
  [[nodiscard]] std::span<const double> weights() const { return weights_; }

  /// Over the bands before `band`, which may be size().
  [[nodiscard]] ByClass<std::size_t> rows_before(std::size_t band) const { return rows_before_[band]; }
  [[nodiscard]] ByClass<double> weight_before(std::size_t band) const { return weight_before_[band]; }
  [[nodiscard]] ByClass<std::size_t> rows_in(std::size_t band) const {
    return rows_before_[band + 1] - rows_before_[band];
  }
  [[nodiscard]] ByClass<std::size_t> total_rows() const { return rows_before_.back(); }
  [[nodiscard]] ByClass<double> total_weight() const { return weight_before_.back(); }

  /// Both give the band's negatives and then its positives.
  void copy_keys(std::size_t band, Key* keys) const;
  void copy_rows(std::size_t band, Row* rows) const;

  /// body(band) for every band, in order, computed in parallel.
  template <class Body>
  auto map(const Body& body) const {
    std::vector<decltype(body(0))> results(size());
    parallel_for(size(), work_per_row * static_cast<double>(keys_.size()),
                 [&](std::size_t band) { results[band] = body(band); });
    return results;
  }

 private:
  [[nodiscard]] std::size_t bins() const { return 2 * size(); }
  unsigned deal(const Scored& data, Range block, double* bin_weights);
  void add_up(std::span<const double> bin_weights);
  template <class T>
  void copy(const Buffer<T>& from, std::size_t band, T* to) const;

  Splitters splitters_;
  std::span<const double> weights_;
  std::size_t block_rows_;
  std::size_t blocks_;
  // Each block of the caller's rows is ordered by bin within its own stretch of these two.
  Buffer<Key> keys_;
  Buffer<Row> rows_;
  Buffer<Row> starts_;  // For each block, where each bin starts and where the last ends.
  std::vector<ByClass<std::size_t>> rows_before_;
  std::vector<ByClass<double>> weight_before_;
};

}  // namespace hanbetsu::metrics
