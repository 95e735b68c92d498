// Counting which true classes met which predictions.
#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

#include "hanbetsu/metrics.hpp"
#include "metrics/reading.hpp"
#include "runtime/checks.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"
#include "runtime/stages.hpp"

namespace hanbetsu {
namespace {

using namespace metrics;

// Few enough for 16-bit sums, and for the first-level cache.
constexpr std::size_t summed_rows = 4096;
constexpr std::size_t block_rows = 1 << 16;
// A block has a matrix of its own, so it takes at least this many rows per cell.
constexpr std::size_t rows_per_cell = 4;
constexpr std::size_t most_blocks = 64;
constexpr double work_per_row = 8;

struct Labelled {
  std::span<const std::int32_t> truth;
  std::span<const std::int32_t> predicted;
  std::span<const double> weights;
  std::size_t n_classes;
};

template <class Cell>
void add_rows(const Labelled data, Range rows, Cell* matrix) {
  for (std::size_t first = rows.begin; first < rows.end; first += block_rows) {
    if (first > rows.begin) check_interrupt();
    in_stages<8>(
        first, std::min(rows.end, first + block_rows),
        [&](std::size_t i) {
          const std::size_t row = checked_class(data.truth[i], data.n_classes, i);
          return row * data.n_classes + checked_class(data.predicted[i], data.n_classes, i);
        },
        [&](std::size_t i, std::size_t cell) {
          matrix[cell] += data.weights.empty() ? 1 : static_cast<Cell>(data.weights[i]);
        });
  }
}

template <class Cell>
void add_all_rows(const Labelled& data, std::span<Cell> matrix) {
  check_lengths(data.truth.size(), data.predicted.size(), "y_pred");
  check_weights(data.weights, data.truth.size());
  const std::size_t blocks = data.truth.size() / std::max(block_rows, rows_per_cell * matrix.size());
  const std::size_t block = divide_up(data.truth.size(), std::clamp<std::size_t>(blocks, 1, most_blocks));
  std::vector<Buffer<Cell>> later_blocks(divide_up(data.truth.size(), block) - 1);
  parallel_blocks(data.truth.size(), block, work_per_row, [&](Range rows) {
    if (rows.begin == 0) return add_rows(data, rows, matrix.data());
    Buffer<Cell>& part = later_blocks[rows.begin / block - 1] = Buffer<Cell>(matrix.size(), 0);
    add_rows(data, rows, part.data());
  });
  for (const Buffer<Cell>& part : later_blocks)
    std::ranges::transform(part, matrix, matrix.begin(), std::plus<>());
}

}  // namespace

std::vector<double> confusion_matrix(std::span<const std::int32_t> truth,
                                     std::span<const std::int32_t> predicted, std::size_t n_classes,
                                     std::span<const double> weights) {
  check_class_count(n_classes);
  std::vector<double> matrix(n_classes * n_classes);
  add_all_rows<double>({truth, predicted, weights, n_classes}, matrix);
  if (!weights.empty()) check_total_weight(std::accumulate(matrix.begin(), matrix.end(), 0.0));
  return matrix;
}

void add_confusion_counts(std::span<const std::int32_t> truth, std::span<const std::int32_t> predicted,
                          std::size_t n_classes, std::span<std::int64_t> matrix) {
  check_matrix(matrix.size(), n_classes);
  add_all_rows({truth, predicted, {}, n_classes}, matrix);
}

std::optional<Outcomes> count_outcomes(const Column& truth, const Column& predicted) {
  check_lengths(truth.size, predicted.size, "y_pred");
  std::atomic<std::size_t> positives = 0;
  std::atomic<std::size_t> flagged = 0;
  std::atomic<std::size_t> hits = 0;
  std::atomic<bool> binary = true;
  parallel_blocks(truth.size, block_rows, work_per_row / 2, [&](Range rows) {
    std::array<std::uint8_t, summed_rows> is_positive;
    std::array<std::uint8_t, summed_rows> is_flagged;
    std::array<std::size_t, 3> totals{};
    for (std::size_t first = rows.begin; first < rows.end && binary; first += summed_rows) {
      const Range chunk{first, std::min(rows.end, first + summed_rows)};
      const unsigned seen = read_flags(truth, 1, chunk, is_positive.data()) |
                            read_flags(predicted, 1, chunk, is_flagged.data());
      if ((seen & (seen_minus_one | seen_other)) != 0) binary = false;
      std::array<std::uint16_t, 3> sums{};
      for (std::size_t i = 0; i < chunk.size(); ++i) {
        sums[0] += is_positive[i];
        sums[1] += is_flagged[i];
        sums[2] += is_positive[i] & is_flagged[i];
      }
      std::ranges::transform(totals, sums, totals.begin(), std::plus<>());
    }
    positives += totals[0];
    flagged += totals[1];
    hits += totals[2];
  });
  if (!binary) return {};
  return Outcomes{static_cast<double>(hits), static_cast<double>(positives - hits),
                  static_cast<double>(flagged - hits),
                  static_cast<double>(truth.size - positives - (flagged - hits))};
}

}  // namespace hanbetsu
