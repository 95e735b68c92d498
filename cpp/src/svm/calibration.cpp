// Platt's method: a logistic curve through the out-of-fold scores, by maximum likelihood, with each class's
// target pulled in from 0 or 1 as Laplace's rule would, so that separable scores give a finite slope.
#include "svm/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/parallel.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu::svm {
namespace {

constexpr std::size_t folds = 5;

// Deals each class's points round the folds in a seeded order. Equal rows are one point, so none leaks.
std::vector<std::uint8_t> deal_folds(const Sample& sample, std::uint64_t seed) {
  std::vector<Index> order = all_indices(sample.size());
  std::vector<std::uint8_t> fold_of(sample.size());
  for (std::size_t k = 0; k < sample.n_classes(); ++k) {
    const Range points = sample.points_of(k);
    for (std::size_t i = points.begin; i < points.end; ++i) {
      std::swap(order[i], order[i + scramble(scramble(seed) + i + 1) % (points.end - i)]);
      fold_of[order[i]] = static_cast<std::uint8_t>(i % folds);
    }
  }
  return fold_of;
}

class LogisticFit {
 public:
  LogisticFit(const DualProblem& problem, const std::vector<double>& weights, std::vector<double> scores)
      : scores_(std::move(scores)), positives_(problem.positives) {
    double positive = 0;
    double total = 0;
    for (std::size_t i = 0; i < problem.size(); ++i) {
      weights_.push_back(weights[problem.points[i]]);
      total += weights_[i];
      positive += i < positives_ ? weights_[i] : 0;
    }
    high_ = (positive + 1) / (positive + 2);
    low_ = 1 / (total - positive + 2);
    base_ = std::log((positive * high_ + (total - positive) * low_) /
                     (positive / (positive + 2) + (total - positive) * (1 - low_)));

    // The curve is fitted to scores of mean 0 and variance 1: at a small C they differ only in late digits.
    for (double& weight : weights_) weight /= total;
    mean_ = std::inner_product(scores_.begin(), scores_.end(), weights_.begin(), 0.0);
    for (std::size_t i = 0; i < scores_.size(); ++i)
      deviation_ += weights_[i] * (scores_[i] - mean_) * (scores_[i] - mean_);
    deviation_ = std::sqrt(deviation_);
    for (double& score : scores_) score = (score - mean_) / deviation_;
  }

  [[nodiscard]] Calibration solve() const {
    const Calibration flat{0, base_};
    if (!(deviation_ > 1e-12 * std::abs(mean_))) return flat;
    Calibration curve = flat;
    Local here = local(curve);
    for (int step = 0; step < 100 && here.decrement > 1e-14; ++step) {
      for (double length = 1;; length /= 2) {
        const Calibration next{curve.slope + length * here.newton.slope,
                               curve.offset + length * here.newton.offset};
        const Local there = local(next);
        if (there.loss < here.loss || length < 1e-10) {
          curve = next;
          here = there;
          break;
        }
      }
    }
    // The loss is convex, so if its minimum has a negative slope, the best of the others is flat.
    if (!(curve.slope > 0)) return flat;
    return {curve.slope / deviation_, curve.offset - curve.slope * mean_ / deviation_};
  }

 private:
  struct Local {
    double loss;
    Calibration newton;
    double decrement;
  };

  [[nodiscard]] Local local(Calibration curve) const {
    double loss = 0;
    Calibration gradient;
    double xx = 1e-12;
    double x1 = 0;
    double one = 1e-12;
    for (std::size_t i = 0; i < scores_.size(); ++i) {
      const double target = i < positives_ ? high_ : low_;
      const double odds = curve.slope * scores_[i] + curve.offset;
      const double tail = std::exp(-std::abs(odds));
      const double error = weights_[i] * ((odds > 0 ? 1 : tail) / (1 + tail) - target);
      const double curvature = weights_[i] * tail / ((1 + tail) * (1 + tail));
      loss += weights_[i] * (std::max(odds, 0.0) - target * odds + std::log1p(tail));
      gradient = {gradient.slope + error * scores_[i], gradient.offset + error};
      xx += curvature * scores_[i] * scores_[i];
      x1 += curvature * scores_[i];
      one += curvature;
    }
    const double determinant = xx * one - x1 * x1;
    const Calibration newton{(x1 * gradient.offset - one * gradient.slope) / determinant,
                             (x1 * gradient.slope - xx * gradient.offset) / determinant};
    return {loss, newton, -(newton.slope * gradient.slope + newton.offset * gradient.offset)};
  }

  std::vector<double> scores_;
  std::vector<double> weights_;
  std::size_t positives_;
  double high_ = 1;
  double low_ = 0;
  double base_ = 0;  // The log-odds of the mean target.
  double mean_ = 0;
  double deviation_ = 0;
};

// Fits the pair without one fold, and scores that fold. Returns false if a hard margin is impossible.
bool score_fold(const Kernels& kernels, const DualProblem& whole, const SolverSettings& settings, double c,
                const std::vector<std::uint8_t>& fold_of, std::size_t fold, std::vector<double>& scores) {
  DualProblem rest;
  std::vector<Index> held_out;
  for (Index i = 0; i < whole.size(); ++i) {
    if (fold_of[whole.points[i]] == fold) {
      held_out.push_back(i);
      continue;
    }
    rest.points.push_back(whole.points[i]);
    rest.weights.push_back(whole.weights[i]);
    rest.positives += static_cast<std::size_t>(i < whole.positives);
  }
  if (held_out.empty()) return true;
  const std::optional<PairSolution> solution = PairSolver(kernels, rest, settings).solve(c);
  if (!solution) return false;
  const std::vector<double> values = decision_values(kernels, *solution, whole.points_of(held_out));
  for (std::size_t k = 0; k < held_out.size(); ++k) scores[held_out[k]] = values[k];
  return true;
}

}  // namespace

void check_calibration(const Sample& sample, const Schema& schema) {
  for (std::size_t k = 0; k < sample.n_classes(); ++k) {
    if (sample.points_of(k).size() < 2) {
      refuse("probability=True calibrates on held-out rows, and class ", schema.class_label(k),
             " has only one distinct row. Add rows to it, or fit without probabilities.");
    }
  }
}

std::vector<Calibration> calibrate(const Trainer& trainer, const Kernels& kernels,
                                   const SvmOptions& options) {
  const Sample& sample = trainer.sample();
  const std::vector<ClassPair> pairs = class_pairs(sample.n_classes());
  const std::vector<std::uint8_t> fold_of = deal_folds(sample, options.seed);
  MemoryBudget memory(options.cache_megabytes, std::min<std::size_t>(pairs.size() * 2, folds));
  const SolverSettings settings = trainer.settings(memory);
  std::vector<Calibration> curves(pairs.size());
  parallel_for(pairs.size(), folds * fit_work(sample.size()), [&](std::size_t p) {
    const DualProblem whole = trainer.problem(pairs[p]);
    std::vector<double> scores(whole.size());
    parallel_for(folds, folds * fit_work(whole.size()), [&](std::size_t fold) {
      if (!score_fold(kernels, whole, settings, options.c, fold_of, fold, scores))
        trainer.refuse_inseparable(pairs[p]);
    });
    curves[p] = LogisticFit(whole, sample.weights, std::move(scores)).solve();
  });
  return curves;
}

}  // namespace hanbetsu::svm
