// From the pairs' decision values to one score per class.
//
// Without probabilities, a class scores its votes, plus less than a third for its total margin, which breaks
// ties. With them, the pairs' log-odds z are coupled by the formula of Price, Knerr, Personnaz and Dreyfus,
//
//   p(i) proportional to 1 / (1 + sum over j of exp(-z(i against j))),
//
// which is exact whenever the pairs agree with some set of class probabilities.
#include "svm/scorer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/dispatch.hpp"
#include "runtime/refuse.hpp"
#include "svm/coupling_tiles.hpp"
#include "svm/file.hpp"
#include "svm/machines.hpp"

namespace hanbetsu {
namespace svm {
namespace {

// A block has enough rows to share each strip of support vectors, unless their features or pairs would leave
// the cache.
constexpr std::size_t block_cells = 1 << 16;

class SvmScorer final : public Scorer {
 public:
  SvmScorer(std::shared_ptr<const Machines> machines, bool pairwise, std::vector<double> prior_shifts)
      : machines_(std::move(machines)), pairwise_(pairwise), prior_shifts_(std::move(prior_shifts)) {
    const std::size_t n_classes = solution().support_counts.size();
    const std::size_t n_pairs = machines_->pairs().size();
    const std::size_t per_row =
        n_pairs + (solution().support_vectors.row_starts.empty() ? solution().centre.size() : 0);
    shape_ = {ModelKind::support_vector_machine,
              solution().centre.size(),
              n_classes,
              pairwise || n_classes == 2 ? n_pairs : n_classes,
              !solution().slopes.empty(),
              rows_within(block_cells, per_row, 8),
              machines_->work_per_row()};
  }

  [[nodiscard]] const SvmSolution& solution() const { return machines_->solution(); }
  [[nodiscard]] bool pairwise() const { return pairwise_; }
  [[nodiscard]] const ScorerShape& shape() const override { return shape_; }

  void prepare() const override { machines_->prepare(); }

  void class_scores(const Table& table, Range rows, double* out, std::size_t stride) const override {
    if (shape_.has_probabilities) {
      log_posteriors(table, rows, out, stride);
    } else {
      votes(&Machines::decide, table, rows, out, stride);
    }
  }

  void winning_scores(const Table& table, Range rows, double* out, std::size_t stride) const override {
    if (shape_.has_probabilities) {
      log_posteriors(table, rows, out, stride);
    } else {
      votes(&Machines::decide_winner, table, rows, out, stride);
    }
  }

  void decision_values(const Table& table, Range rows, double* out, std::size_t stride) const override {
    if (pairwise_ || shape_.n_classes == 2) {
      machines_->decide(table, rows, out, stride);
    } else {
      votes(&Machines::decide, table, rows, out, stride);
    }
  }

  [[nodiscard]] std::shared_ptr<const Scorer> with_priors(std::span<const double> priors) const override {
    std::vector<double> shifts(priors.size());
    for (std::size_t k = 0; k < priors.size(); ++k)
      shifts[k] = std::log(priors[k]) - std::log(solution().class_shares[k]);
    return std::make_shared<SvmScorer>(machines_, pairwise_, std::move(shifts));
  }

  [[nodiscard]] std::shared_ptr<const Scorer> with_pairwise(bool pairwise) const {
    return std::make_shared<SvmScorer>(machines_, pairwise, prior_shifts_);
  }

  void write(ArchiveWriter& archive) const override { write_svm(archive, solution(), pairwise_); }

 private:
  void votes(decltype(&Machines::decide) decide, const Table& table, Range rows, double* out,
             std::size_t stride) const {
    if (shape_.n_classes == 2) {
      std::fill_n(out, stride, 0.0);
      (*machines_.*decide)(table, rows, out + stride, stride);
      return;
    }
    const Scratch<double> pairs(machines_->pairs().size() * stride);
    (*machines_.*decide)(table, rows, pairs.data(), stride);
    tiles<CouplingTiles>().vote(pairs.data(), shape_.n_classes, stride, out);
  }

  void log_posteriors(const Table& table, Range rows, double* out, std::size_t stride) const {
    const std::size_t n_pairs = machines_->pairs().size();
    const Scratch<double> odds(n_pairs * stride);
    machines_->decide(table, rows, odds.data(), stride);
    for (std::size_t p = 0; p < n_pairs; ++p) {
      const double slope = solution().slopes[p];
      const double offset = solution().offsets[p];
      for (std::size_t r = 0; r < stride; ++r) odds[p * stride + r] = slope * odds[p * stride + r] + offset;
    }
    if (n_pairs == 1) {
      std::fill_n(out, stride, 0.0);
      std::copy_n(odds.data(), stride, out + stride);
    } else {
      tiles<CouplingTiles>().couple(odds.data(), shape_.n_classes, rows.size(), stride, out);
    }
    for (std::size_t k = 0; k < prior_shifts_.size(); ++k) {
      for (std::size_t r = 0; r < rows.size(); ++r) out[k * stride + r] += prior_shifts_[k];
    }
  }

  std::shared_ptr<const Machines> machines_;
  bool pairwise_;
  std::vector<double> prior_shifts_;  // log(prior / training share), or none.
  ScorerShape shape_;
};

const SvmScorer& scorer_of(const Model& model) { return static_cast<const SvmScorer&>(*model.scorer()); }

}  // namespace

std::shared_ptr<const Scorer> make_scorer(SvmSolution solution, bool pairwise_scores) {
  return std::make_shared<SvmScorer>(std::make_shared<Machines>(std::move(solution)), pairwise_scores,
                                     std::vector<double>{});
}

}  // namespace svm

SvmModel::SvmModel(Model model) : Model(std::move(model)) {
  if (kind() != ModelKind::support_vector_machine) refuse("This model is not a support vector machine.");
}

const SvmSolution& SvmModel::solution() const { return svm::scorer_of(*this).solution(); }

bool SvmModel::has_pairwise_scores() const { return svm::scorer_of(*this).pairwise(); }

SvmModel SvmModel::with_pairwise_scores(bool pairwise) const {
  return SvmModel({svm::scorer_of(*this).with_pairwise(pairwise), schema(), rule()});
}

}  // namespace hanbetsu
