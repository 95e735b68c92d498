#include "svm/calibration.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "runtime/parallel.hpp"
#include "svm/scramble.hpp"

namespace hanbetsu::svm {
namespace {

constexpr std::size_t folds = 5;

/// The share of a point's weight that each fold holds out.
using Shares = std::array<double, folds>;

// Deals each class's points round the folds in a seeded order.
//
// A point of weight k is normally held out whole, so that a repeated or up-weighted row is never scored by a
// machine that has seen it. But where the same values occur in another class, or make up a whole fold's worth
// of this one, the features are discrete and new rows will repeat them too. The k copies are then dealt
// singly. A class's only point cannot be spared, so each fold holds out a fifth of it.
std::vector<Shares> deal_folds(const Sample& sample, std::uint64_t seed) {
  std::vector<std::uint64_t> hashes = sample.hashes;
  std::ranges::sort(hashes);
  const std::vector<double> totals = sample.class_totals();
  std::vector<Index> order = all_indices(sample.size());
  std::vector<Shares> shares(sample.size());
  std::size_t next = 0;
  for (std::size_t k = 0; k < sample.n_classes(); ++k) {
    const Range points = sample.points_of(k);
    if (points.size() == 1) {
      shares[points.begin].fill(1.0 / folds);
      continue;
    }
    for (std::size_t i = points.begin; i < points.end; ++i) {
      std::swap(order[i], order[i + scramble(scramble(seed) + i + 1) % (points.end - i)]);
      const Index point = order[i];
      const double weight = sample.weights[point];
      const bool recurs =
          std::ranges::equal_range(hashes, sample.hashes[point]).size() > 1 || folds * weight > totals[k];
      const auto copies = static_cast<std::size_t>(recurs ? std::clamp(weight, 1.0, 1e9) : 1);
      for (std::size_t turn = 0; turn < folds; ++turn) {
        const std::size_t held = (copies + folds - 1 - turn) / folds;
        shares[point][(next + turn) % folds] = static_cast<double>(held) / static_cast<double>(copies);
      }
      next += copies;
    }
  }
  return shares;
}

// Fits the pair without one fold, and scores that fold. Gives nothing if a hard margin is impossible.
std::optional<std::vector<Observation>> score_fold(const Kernels& kernels, const Sample& sample,
                                                   const DualProblem& whole, const SolverSettings& settings,
                                                   double c, const std::vector<Shares>& shares,
                                                   std::size_t fold) {
  DualProblem rest;
  std::vector<Index> held_out;
  std::vector<Observation> seen;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const Index point = whole.points[i];
    const double share = shares[point][fold];
    if (share > 0) {
      held_out.push_back(point);
      seen.push_back({0, share * sample.weights[point], i < whole.positives});
    }
    if (share < 1) {
      rest.points.push_back(point);
      rest.weights.push_back((1 - share) * whole.weights[i]);
      rest.positives += static_cast<std::size_t>(i < whole.positives);
    }
  }
  if (seen.empty()) return seen;
  const std::optional<PairSolution> solution = PairSolver(kernels, rest, settings).solve(c);
  if (!solution) return std::nullopt;
  const std::vector<double> scores = decision_values(kernels, *solution, held_out);
  for (std::size_t k = 0; k < seen.size(); ++k) seen[k].score = scores[k];
  return seen;
}

}  // namespace

std::vector<Calibration> calibrate(const Trainer& trainer, const Kernels& kernels,
                                   const SvmOptions& options) {
  const Sample& sample = trainer.sample();
  const std::vector<ClassPair> pairs = class_pairs(sample.n_classes());
  const std::vector<Shares> shares = deal_folds(sample, options.seed);
  MemoryBudget memory(options.cache_megabytes, 2 * pairs.size());
  const SolverSettings settings = trainer.settings(memory);
  std::vector<Calibration> curves(pairs.size());
  parallel_for(pairs.size(), folds * fit_work(sample.size()), [&](std::size_t p) {
    const DualProblem whole = trainer.problem(pairs[p]);
    std::array<std::optional<std::vector<Observation>>, folds> parts;
    parallel_for(folds, folds * fit_work(whole.size()), [&](std::size_t fold) {
      parts[fold] = score_fold(kernels, sample, whole, settings, options.c, shares, fold);
      if (!parts[fold]) trainer.refuse_inseparable(pairs[p]);
    });
    std::vector<Observation> seen;
    for (const auto& part : parts) seen.insert(seen.end(), part->begin(), part->end());
    curves[p] = fit_logistic_curve(std::move(seen));
  });
  return curves;
}

}  // namespace hanbetsu::svm
