// The AUC of every class against every other, each from the rows of those two classes alone.
#include <algorithm>
#include <numeric>

#include "hanbetsu/metrics.hpp"
#include "metrics/bands.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

using namespace metrics;

// The rows in order of class: row i goes to positions[i], and class k starts at starts[k].
struct ClassOrder {
  Buffer<Row> positions;
  std::vector<std::size_t> starts;

  [[nodiscard]] Range rows_of(std::size_t k) const { return {starts[k], starts[k + 1]}; }
};

ClassOrder order_by_class(std::span<const std::int32_t> classes, std::size_t n_classes) {
  ClassOrder order{Buffer<Row>(classes.size()), std::vector<std::size_t>(n_classes + 1)};
  for (std::size_t i = 0; i < classes.size(); ++i) {
    order.positions[i] = static_cast<Row>(checked_class(classes[i], n_classes, i));
    ++order.starts[order.positions[i]];
  }
  std::partial_sum(order.starts.begin(), order.starts.end(), order.starts.begin());
  for (Row& position : order.positions) position = static_cast<Row>(--order.starts[position]);
  return order;
}

void grade_column(const ClassOrder& order, const Column& scores, std::size_t positive,
                  std::span<double> aucs) {
  const Scratch<Key> ordered(scores.size);
  const Scratch<Key> chunk(chunk_rows);
  for (std::size_t first = 0; first < scores.size; first += chunk_rows) {
    const Range rows{first, std::min(scores.size, first + chunk_rows)};
    read_keys(scores, rows, chunk.data());
    // The complement of a key rises with the score, so it can stand in for it.
    for (std::size_t i = 0; i < rows.size(); ++i) ordered[order.positions[first + i]] = ~chunk[i];
    check_interrupt();
  }
  const Range own = order.rows_of(positive);
  for (std::size_t negative = 0; negative < aucs.size(); ++negative) {
    const Range other = order.rows_of(negative);
    if (negative == positive || own.size() == 0 || other.size() == 0) continue;
    const std::size_t size = own.size() + other.size();
    const Scratch<Key> both(size);
    const Scratch<std::uint8_t> labels(size);
    std::copy_n(&ordered[other.begin], other.size(),
                std::copy_n(&ordered[own.begin], own.size(), both.data()));
    std::fill_n(std::fill_n(labels.data(), own.size(), 1), other.size(), 0);
    aucs[negative] = roc_auc({Column::of(labels.data(), size), Column::of(both.data(), size)});
    check_interrupt();
  }
}

}  // namespace

std::vector<double> pairwise_auc(std::span<const std::int32_t> classes, std::span<const Column> scores) {
  const std::size_t n_classes = scores.size();
  check_class_count(n_classes);
  for (const Column& column : scores) check_lengths(classes.size(), column.size, "the scores");
  const ClassOrder order = order_by_class(classes, n_classes);
  std::vector<double> aucs(n_classes * n_classes, undefined);
  parallel_for(n_classes, work_per_row * static_cast<double>(classes.size() * n_classes), [&](std::size_t k) {
    grade_column(order, scores[k], k, std::span(aucs).subspan(k * n_classes, n_classes));
  });
  return aucs;
}

}  // namespace hanbetsu
