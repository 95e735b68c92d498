// What each kind of model provides. Model adds the checks, the threads, the softmax and the decision rule.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

#include "hanbetsu/data.hpp"
#include "hanbetsu/model.hpp"
#include "runtime/range.hpp"

namespace hanbetsu {

class ArchiveWriter;

/// Blocks of this many rows are whole tiles of every instruction set.
inline constexpr std::size_t row_step = 24;
/// So many numbers stay in the first-level cache.
inline constexpr std::size_t piece_cells = 3072;

/// The rows that take up about `cells` numbers, in whole steps.
constexpr std::size_t rows_within(std::size_t cells, std::size_t per_row, std::size_t most_steps) {
  return std::clamp<std::size_t>(cells / (per_row * row_step), 1, most_steps) * row_step;
}

struct ScorerShape {
  ModelKind kind = ModelKind::linear_discriminant;
  std::size_t n_features = 0;
  std::size_t n_classes = 0;
  std::size_t n_scores = 0;  ///< Decision values per row.
  bool has_probabilities = false;
  std::size_t block_rows = 0;  ///< The most rows per call; a multiple of max_lanes<double>.
  double work_per_row = 0;     ///< Floating-point operations, roughly.
};

/// Both scoring calls write value v of row r to out[v * stride + r - rows.begin], so that SIMD runs along
/// the rows. `stride` is rows.size() rounded up to max_lanes<double>; what lands in the padding is ignored.
/// They refuse non-finite features, and allocate only through Scratch.
class Scorer {
 public:
  virtual ~Scorer() = default;

  [[nodiscard]] virtual const ScorerShape& shape() const = 0;

  /// Makes what the fit left until it is needed, so that a batch's threads do not each make it.
  virtual void prepare() const {}

  /// n_classes values per row, largest for the likeliest class. With probabilities they are the log
  /// posteriors, up to a constant per row.
  virtual void class_scores(const Table& table, Range rows, double* out, std::size_t stride) const = 0;

  /// n_classes values per row that are largest for the same class, and may be rough for the rest.
  virtual void winning_scores(const Table& table, Range rows, double* out, std::size_t stride) const {
    class_scores(table, rows, out, stride);
  }

  /// n_scores values per row: the decision function.
  virtual void decision_values(const Table& table, Range rows, double* out, std::size_t stride) const = 0;

  /// The same fit under other priors, which are checked and sum to 1; none means the training shares.
  [[nodiscard]] virtual std::shared_ptr<const Scorer> with_priors(std::span<const double> priors) const = 0;

  /// Writes the fit, without the priors: they belong to the rule.
  virtual void write(ArchiveWriter& archive) const = 0;
};

}  // namespace hanbetsu
