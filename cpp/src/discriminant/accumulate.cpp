// From rows to moments in one pass.
//
// Rows queue up by class. A full queue is centred on a mean of its class, which costs no accuracy wherever
// the data lie, and added to the class's scatter by one matrix product. Chunks of rows are merged in pairs.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>

#include "discriminant/moment_tiles.hpp"
#include "discriminant/moments.hpp"
#include "discriminant/wide.hpp"
#include "runtime/checks.hpp"
#include "runtime/dense.hpp"
#include "runtime/dense_tiles.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/parallel.hpp"
#include "runtime/prefetch.hpp"
#include "runtime/refuse.hpp"
#include "runtime/table.hpp"

namespace hanbetsu {
namespace {

// With its bridge, a full queue is one panel deep.
constexpr std::size_t queue_rows = panel_depth - 1;
// Rows that must be copied are taken a slab at a time: one that fits the second-level cache, unless that
// leaves the queues short.
constexpr std::size_t slab_cells = 1 << 15;
constexpr std::size_t most_slab_cells = 1 << 20;
// Products are padded to this many rows, which is cheaper than a ragged edge.
constexpr std::size_t row_multiple = 4;
constexpr std::size_t most_chunks = 64;
// Each product asks for as many rows ahead as it takes in. The rest are asked for as they join a queue, and a
// little ahead so that the last ones arrive too.
constexpr std::size_t prefetch_lead = 2048;

struct CountsInMemory {
  std::size_t* counts;

  [[nodiscard]] std::size_t of(std::size_t k) const { return counts[k]; }
  void add(std::size_t k, std::size_t more) const { counts[k] += more; }
};

// A byte each. With few classes, a count in memory would often be read just as it is being written.
class CountsInRegister {
 public:
  CountsInRegister(const std::size_t* counts, std::size_t n_classes) {
    for (std::size_t k = 0; k < n_classes; ++k) add(k, counts[k]);
  }

  [[nodiscard]] std::size_t of(std::size_t k) const { return bytes_ >> (8 * k) & 0xFFU; }
  void add(std::size_t k, std::size_t more) { bytes_ += std::uint64_t{more} << (8 * k); }

 private:
  std::uint64_t bytes_ = 0;
};

class Accumulator {
 public:
  Accumulator(const Dataset& data, ClassMoments& moments)
      : data_(data),
        moments_(moments),
        features_(data.table.features),
        columns_(round_up(features_, row_multiple)),
        padded_(moments.squares.columns()),
        queued_(data.n_classes),
        queues_(data.n_classes * queue_rows),
        queue_weights_(data.weights.empty() ? 0 : data.n_classes * queue_rows),
        means_(2 * data.n_classes * padded_),
        panels_(panel_depth * round_up(padded_, tiles<DenseTiles>().panel_columns)) {
    std::fill_n(queued_.data(), data.n_classes, 0);
    std::fill_n(means_.data(), 2 * data.n_classes * padded_, 0.0);
  }

  void add(Range rows) {
    const std::size_t split = std::clamp(rows_in_place(), rows.begin, rows.end);
    add_in_place({rows.begin, split});
    add_copied({split, rows.end});
    drain();
    for (std::size_t k = 0; k < moments_.n_squares(); ++k)
      centring_.unfold(moments_.square(k).data, padded_, columns_);
    for (std::size_t k = 0; k < data_.n_classes; ++k) {
      std::copy_n(anchor(k), features_, moments_.anchors.row(k));
      std::copy_n(offset(k), features_, moments_.offsets.row(k));
    }
    // A value that is not finite spoils its column's mean. Reading the rows again names it.
    if (!all_finite(moments_.offsets.cells())) check_rows(data_.table, {rows.begin, split});
  }

 private:
  double* anchor(std::size_t k) { return &means_[2 * k * padded_]; }
  double* offset(std::size_t k) { return anchor(k) + padded_; }

  // Tiles read whole vectors, so the last rows, where that would run past the array, must be copied.
  [[nodiscard]] std::size_t rows_in_place() const {
    const Table& table = data_.table;
    if (!is_real_row_major(table) || table.rows <= max_lanes<double>) return 0;
    return table.rows - divide_up(padded_ - features_, static_cast<std::size_t>(table.row_stride));
  }

  void add_in_place(Range rows) {
    if (rows.size() == 0) return;
    single_ = data_.table.element == Element::float32;
    const std::size_t element_bytes = single_ ? sizeof(float) : sizeof(double);
    const std::size_t step = static_cast<std::size_t>(data_.table.row_stride) * element_bytes;
    enqueue(rows, static_cast<const std::byte*>(data_.table.data) + rows.begin * step, step,
            features_ * element_bytes);
    // The rows that follow are copied as float64, and a queue holds one type.
    if (single_) drain();
  }

  void add_copied(Range rows) {
    single_ = false;
    const std::size_t filling = std::min(data_.n_classes * queue_rows, most_slab_cells / features_);
    const std::size_t most = std::min(rows.size(), std::max({slab_cells / features_, filling, queue_rows}));
    const Scratch<double> slab(most * features_ + max_lanes<double>);
    for (std::size_t begin = rows.begin; begin < rows.end; begin += most) {
      const Range part{begin, std::min(rows.end, begin + most)};
      read_rows(data_.table, part, {0, features_}, nullptr, slab.data(), features_);
      std::fill_n(&slab[part.size() * features_], max_lanes<double>, 0.0);
      const RowsAhead next(data_.table, {part.end, std::min(rows.end, part.end + most)});
      next_slab_ = next.over(part.size() * gram_products(columns_));
      enqueue(part, reinterpret_cast<const std::byte*>(slab.data()), features_ * sizeof(double), 0);
      drain();
      next_slab_ = {};
    }
  }

  void enqueue(Range rows, const std::byte* row, std::size_t step, std::size_t prefetch_bytes) {
    if (!data_.weights.empty()) {
      enqueue_rows<true>(rows, row, step, prefetch_bytes, CountsInMemory{queued_.data()});
    } else if (data_.n_classes <= sizeof(std::uint64_t)) {
      enqueue_rows<false>(rows, row, step, prefetch_bytes, CountsInRegister(queued_.data(), data_.n_classes));
    } else {
      enqueue_rows<false>(rows, row, step, prefetch_bytes, CountsInMemory{queued_.data()});
    }
  }

  template <bool Weighted, class Counts>
  [[gnu::noinline]] void enqueue_rows(Range rows, const std::byte* row, std::size_t step,
                                      std::size_t prefetch_bytes, Counts counts) {
    const std::int32_t* const classes = data_.classes.data();
    const std::size_t n_classes = data_.n_classes;
    const void** const queues = queues_.data();
    std::size_t asked = prefetch_bytes > 0 ? 0 : rows.end;  // The first row that no product has asked for.
    for (std::size_t i = rows.begin; i < rows.end; ++i, row += step) {
      const auto k = static_cast<std::size_t>(classes[i]);
      if (k >= n_classes) refuse("y changed during the call. Keep other threads from writing to it.");
      const std::size_t count = counts.of(k);
      if (Weighted) queue_weights_[k * queue_rows + count] = data_.weights[i];
      if (Weighted && queue_weights_[k * queue_rows + count] == 0) {
        if (prefetch_bytes > 0) check_rows(data_.table, {i, i + 1});
        continue;
      }
      if (i >= asked) [[unlikely]] {
        for (std::size_t byte = 0; byte < prefetch_bytes; byte += cache_line)
          prefetch(row + prefetch_lead + byte);
      }
      queues[k * queue_rows + count] = row;
      counts.add(k, 1);
      if (count + 1 == queue_rows) [[unlikely]] {
        counts.add(k, -queue_rows);
        if (prefetch_bytes == 0) {
          flush(k, queue_rows, next_slab_);
          continue;
        }
        asked = std::max(asked, i) + queue_rows;
        const RowsAhead next(data_.table, {asked - queue_rows, asked});
        Lookahead ahead = next.over(queue_rows * gram_products(columns_));
        flush(k, queue_rows, ahead);
      }
    }
    for (std::size_t k = 0; k < n_classes; ++k) queued_[k] = counts.of(k);
  }

  void drain() {
    for (std::size_t k = 0; k < data_.n_classes; ++k) {
      if (queued_[k] > 0) flush(k, std::exchange(queued_[k], 0), next_slab_);
    }
  }

  void set_anchor(std::size_t k, const RowGroup& group) {
    const double* const weights = group.weights;
    const void* const row =
        group.rows[weights == nullptr ? 0 : std::max_element(weights, weights + group.count) - weights];
    if (single_) {
      std::copy_n(static_cast<const float*>(row), features_, anchor(k));
    } else {
      std::copy_n(static_cast<const double*>(row), features_, anchor(k));
    }
  }

  [[gnu::noinline]] void flush(std::size_t k, std::size_t count, Lookahead& ahead) {
    RowGroup group{&queues_[k * queue_rows],
                   count,
                   columns_,
                   nullptr,
                   roots_.data(),
                   static_cast<double>(count),
                   moments_.weights[k],
                   anchor(k),
                   offset(k),
                   moments_.square(moments_.per_class ? k : 0).data,
                   padded_};
    if (!data_.weights.empty()) {
      group.weights = &queue_weights_[k * queue_rows];
      group.weight = 0;
      for (std::size_t i = 0; i < count; ++i) group.weight += group.weights[i];
      for (std::size_t i = 0; i < count; ++i) roots_[i] = std::sqrt(group.weights[i]);
    }
    if (group.earlier_weight == 0) set_anchor(k, group);
    const double sign =
        (single_ ? centring_.centre_float32 : centring_.centre_float64)(group, panels_.data(), ahead);
    moments_.weights[k] += group.weight;
    moments_.rows += count;
    add_packed_gram(group.square, padded_, group.columns, panels_.data(), count + 1, ahead, {sign, true});
    if (++flushes_ % 64 == 0) check_interrupt();
  }

  const MomentTiles& centring_ = tiles<MomentTiles>();
  const Dataset& data_;
  ClassMoments& moments_;
  std::size_t features_;
  std::size_t columns_;
  std::size_t padded_;
  bool single_ = false;  // Whether the queued rows are float32.
  std::size_t flushes_ = 0;
  Lookahead next_slab_;
  Scratch<std::size_t> queued_;
  Scratch<const void*> queues_;
  Scratch<double> queue_weights_;
  Scratch<double> means_;
  Scratch<double> panels_;
  std::array<double, queue_rows> roots_;
};

double work_per_row(std::size_t features) { return static_cast<double>(features * (features + 24) + 64); }

// Each chunk has its own scatter, and clearing and merging that costs as much as some hundred rows a square.
std::size_t chunk_count(const Dataset& data, std::size_t squares) {
  constexpr std::size_t all_chunks_cells = 1 << 21;
  constexpr std::size_t one_chunk_cells = 1 << 23;
  const std::size_t rows = data.table.rows;
  const std::size_t cells = (squares * data.table.features + queue_rows) * data.table.features;
  const auto by_work =
      static_cast<std::size_t>(work_per_row(data.table.features) * static_cast<double>(rows) / parallel_work);
  if (by_work == 0 || rows < queue_rows * squares || cells > one_chunk_cells) return 1;
  const std::size_t by_rows = rows / (queue_rows * (8 * squares + data.n_classes));
  return std::bit_floor(
      std::clamp<std::size_t>(std::min({by_work, by_rows, all_chunks_cells / cells}), 2, most_chunks));
}

}  // namespace

ClassMoments accumulate(const Dataset& data, bool per_class) {
  const std::size_t rows = data.table.rows;
  const std::size_t features = data.table.features;
  if (is_wide_shape(rows, features)) return accumulate_wide(data, per_class);

  const std::size_t chunks = chunk_count(data, per_class ? data.n_classes : 1);
  std::vector<std::optional<ClassMoments>> parts(chunks);
  // Whoever finishes the second half of a pair merges it, while it is in cache, and frees its memory for the
  // next.
  std::vector<std::atomic<bool>> half_done(chunks);
  parallel_for(chunks, work_per_row(features) * static_cast<double>(rows), [&](std::size_t chunk) {
    ClassMoments& part = parts[chunk].emplace(data.n_classes, features, per_class);
    part.allocate_squares();
    Accumulator(data, part).add({rows * chunk / chunks, rows * (chunk + 1) / chunks});
    for (std::size_t apart = 1; apart < chunks && half_done[chunk | apart].exchange(true); apart *= 2) {
      chunk &= ~apart;
      absorb(*parts[chunk], *parts[chunk + apart]);
      parts[chunk + apart].reset();
    }
  });
  return std::move(*parts[0]);
}

}  // namespace hanbetsu
