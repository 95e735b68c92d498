// Scoring each row by a fit that did not see it: in closed form where that is exact, otherwise by refitting.
#include <algorithm>
#include <numeric>

#include "discriminant/downdate.hpp"
#include "discriminant/refits.hpp"
#include "hanbetsu/discriminant.hpp"
#include "model/batch.hpp"
#include "runtime/dense.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

constexpr std::size_t block_rows = 240;

// Hands a table of class scores to Model, so that the one decision rule and softmax apply to them.
class StoredScores final : public Scorer {
 public:
  StoredScores(const ScorerShape& shape, ConstMatrixView scores) : shape_(shape), scores_(scores) {}

  [[nodiscard]] const ScorerShape& shape() const override { return shape_; }

  void class_scores(const Table& /*table*/, Range rows, double* out, std::size_t stride) const override {
    for (std::size_t k = 0; k < shape_.n_classes; ++k) {
      for (std::size_t i = 0; i < rows.size(); ++i) out[k * stride + i] = scores_(rows.begin + i, k);
    }
  }

  void decision_values(const Table& table, Range rows, double* out, std::size_t stride) const override {
    if (shape_.n_classes > 2) {
      class_scores(table, rows, out, stride);
      return;
    }
    for (std::size_t i = rows.begin; i < rows.end; ++i) out[i - rows.begin] = scores_(i, 1) - scores_(i, 0);
  }

  // The scores already include the priors.
  [[nodiscard]] std::shared_ptr<const Scorer> with_priors(std::span<const double> /*priors*/) const override {
    return std::make_shared<const StoredScores>(shape_, scores_);
  }

  void write(ArchiveWriter& /*archive*/) const override {
    refuse("Held-out scores are not a model to save.");
  }

 private:
  ScorerShape shape_;
  ConstMatrixView scores_;
};

// Fills in the class scores of the rows in `folds`, on the scale of the decision function.
void score_by_refits(const Dataset& data, const Folds& folds, const DiscriminantOptions& options,
                     std::span<const double> priors, Matrix& scores) {
  const std::size_t classes = data.n_classes;
  const auto score = classes > 2 ? &Scorer::decision_values : &Scorer::class_scores;
  for_each_refit(data, folds, options, priors,
                 [&](std::size_t fold, const Table& table, const DiscriminantScorer& scorer) {
                   for_each_block(scorer.shape(), table.rows, [&](Range rows) {
                     const std::size_t stride = round_up(rows.size(), max_lanes<double>);
                     const Scratch<double> block(classes * stride);
                     (scorer.*score)(table, rows, block.data(), stride);
                     for (std::size_t i = 0; i < rows.size(); ++i) {
                       double* const out = scores.row(folds.rows[folds.starts[fold] + rows.begin + i]);
                       for (std::size_t k = 0; k < classes; ++k) out[k] = block[k * stride + i];
                     }
                   });
                 });
}

// The leave-one-out scores that depend on one covariance. The vectors of the downdate are u, from the row's
// own mean, and d, from some other point.
class ClosedForm {
 public:
  ClosedForm(const DiscriminantFit& fit, std::span<const double> priors, std::size_t covariance)
      : fit_(fit),
        priors_(priors),
        blend_(*fit.moments, fit.options, covariance),
        precision_(fit.precisions[covariance]),
        means_(product(fit.deviations.view(), precision_.whitener.view().transposed())),
        overall_mean_(product({priors.data(), 1, priors.size()}, means_.view())) {
    for (const double prior : priors) log_priors_.push_back(std::log(prior));
  }

  void score(const Dataset& data, Range rows, Matrix& scores, std::span<std::uint8_t> needs_refit) const {
    const Matrix y = whitened_rows(fit_, precision_, data.table, rows);
    for (std::size_t i = rows.begin; i < rows.end; ++i) {
      const auto own = static_cast<std::size_t>(data.classes[i]);
      const Removal row{own, data.weight(i), fit_.moments->weights.at(own)};
      if (!score_row(y.row(i - rows.begin), row, scores.row(i))) needs_refit[i] = 1;
    }
  }

 private:
  [[nodiscard]] Downdate<2> downdate(const double* y, const Removal& row, const double* point) const {
    const double* const own_mean = means_.row(row.own_class);
    double uu = 0;
    double ud = 0;
    double dd = 0;
    for (std::size_t j = 0; j < means_.columns(); ++j) {
      const double u = y[j] - own_mean[j];
      const double d = y[j] - point[j];
      uu += u * u;
      ud += u * d;
      dd += d * d;
    }
    return {blend_, {{{uu, ud}, {ud, dd}}}};
  }

  bool score_row(const double* y, const Removal& row, double* out) const {
    const bool quadratic = fit_.options.quadratic;
    double common = 0;
    if (!quadratic && fit_.n_classes() > 2) {
      Downdate<2> without = downdate(y, row, overall_mean_.row(0));
      if (!without.remove(0, row)) return false;
      common = without.distance({priors_[row.own_class] * row.recoil(), 1});
    }
    const Range classes = quadratic ? Range{blend_.own, blend_.own + 1} : Range{0, fit_.n_classes()};
    for (std::size_t k = classes.begin; k < classes.end; ++k) {
      Downdate<2> without = downdate(y, row, means_.row(k));
      if (!without.remove(0, row)) return false;
      if (quadratic) {
        const bool changed = blend_.share_of(row.own_class) > 0;
        common = -precision_.log_determinant - (changed ? without.log_determinant_change(fit_.rank()) : 0);
      }
      out[k] = log_priors_[k] + (common - without.distance({k == row.own_class ? row.recoil() : 0, 1})) / 2;
    }
    return true;
  }

  const DiscriminantFit& fit_;
  std::span<const double> priors_;
  std::vector<double> log_priors_;
  Blend blend_;
  const Precision& precision_;
  Matrix means_;
  Matrix overall_mean_;
};

void leave_one_out(const Dataset& data, const DiscriminantScorer& whole, Matrix& scores) {
  const DiscriminantFit& fit = whole.fit();
  const std::size_t rows = data.table.rows;
  const bool closed = has_closed_form(fit, 1);
  std::vector<std::uint8_t> needs_refit(rows, closed ? 0 : 1);
  const auto features = static_cast<double>(fit.n_features());
  for (std::size_t k = 0; closed && k < fit.n_covariances(); ++k) {
    const ClosedForm form(fit, whole.priors(), k);
    parallel_blocks(rows, block_rows, features * (2 * features + 100) + 1000,
                    [&](Range block) { form.score(data, block, scores, needs_refit); });
  }
  std::vector<std::size_t> singles;
  for (std::size_t i = 0; i < rows; ++i) {
    if (needs_refit[i] != 0) singles.push_back(i);
  }
  if (singles.empty()) return;
  score_by_refits(data, Folds::of_single_rows(singles, rows, rows), fit.options, whole.priors(), scores);
}

Folds folds_of(std::span<const std::int64_t> numbers, std::size_t rows) {
  if (numbers.size() != rows)
    refuse("There are ", numbers.size(), " fold numbers for ", rows, " rows. Give one per row.");
  const std::vector<std::size_t> fold(numbers.begin(), numbers.end());
  const std::size_t last = std::ranges::max(fold);
  if (last >= rows) refuse("Fold numbers must be from 0 to ", rows - 1, ".");
  Folds folds{std::vector<std::size_t>(rows), std::vector<std::size_t>(last + 2)};
  for (const std::size_t f : fold) ++folds.starts[f + 1];
  std::partial_sum(folds.starts.begin(), folds.starts.end(), folds.starts.begin());
  std::vector<std::size_t> next = folds.starts;
  for (std::size_t i = 0; i < rows; ++i) folds.rows[next[fold[i]]++] = i;
  return folds;
}

}  // namespace

HeldOut discriminant_out_of_fold(const Dataset& data, std::span<const std::int64_t> folds,
                                 const DiscriminantOptions& options, DecisionRule rule) {
  const Model model = fit_discriminant(data, options, std::move(rule));
  const auto& whole = static_cast<const DiscriminantScorer&>(*model.scorer());
  const std::size_t rows = data.table.rows;
  Matrix scores = Matrix::uninitialised(rows, data.n_classes);
  if (folds.empty()) {
    leave_one_out(data, whole, scores);
  } else {
    score_by_refits(data, folds_of(folds, rows), options, whole.priors(), scores);
  }

  ScorerShape shape = whole.shape();
  shape.work_per_row = 0;
  const Model stored(std::make_shared<const StoredScores>(shape, scores.view()), {}, model.rule());
  HeldOut result{std::vector<std::int32_t>(rows), std::vector<double>(rows * shape.n_scores),
                 std::vector<double>(rows * shape.n_classes)};
  stored.predict(data.table, result.classes);
  stored.decision_function(data.table, result.scores);
  stored.predict_proba(data.table, result.probabilities);
  return result;
}

}  // namespace hanbetsu
