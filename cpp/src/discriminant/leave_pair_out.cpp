// The AUC over pairs of a positive row and a negative one, each pair scored by a fit without both.
//
// The vectors of the downdate are a and b, the two rows from their own means, and e = mean 1 - mean 0.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "discriminant/downdate.hpp"
#include "discriminant/refits.hpp"
#include "hanbetsu/discriminant.hpp"
#include "runtime/dense.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/parallel.hpp"
#include "runtime/refuse.hpp"
#include "runtime/table.hpp"

namespace hanbetsu {
namespace {

// Scores this close, as a share of the terms that make them, differ by rounding alone.
constexpr double tie_tolerance = 1e-11;
constexpr double most_cancellation = 100;
constexpr std::size_t rows_between_interrupts = 1 << 14;

double credit_for(double lead, double size) {
  if (std::abs(lead) <= tie_tolerance * (1 + size)) return 0.5;
  return lead > 0 ? 1 : 0;
}

// All rows under one covariance's whitener.
struct Whitened {
  Whitened(const DiscriminantFit& fit, std::size_t covariance, const Table& table,
           std::span<const std::size_t> classes)
      : blend(*fit.moments, fit.options, covariance),
        residuals(whitened_rows(fit, fit.precisions[covariance], table, {0, table.rows})) {
    const std::size_t features = fit.n_features();
    const Matrix means =
        product(fit.deviations.view(), fit.precisions[covariance].whitener.view().transposed());
    std::vector<double> apart(features);
    std::transform(means.row(1), means.row(2), means.row(0), apart.begin(), std::minus());
    separation = dot(apart.data(), apart.data(), features);
    for (std::size_t i = 0; i < table.rows; ++i) {
      double* const u = residuals.row(i);
      std::transform(u, u + features, means.row(classes[i]), u, std::minus());
      lengths.push_back(dot(u, u, features));
      along.push_back(dot(u, apart.data(), features));
    }
  }

  [[nodiscard]] Downdate<3> downdate(std::size_t i, std::size_t j) const {
    const double both = dot(residuals.row(i), residuals.row(j), residuals.columns());
    return {blend,
            {{{lengths[i], both, along[i]}, {both, lengths[j], along[j]}, {along[i], along[j], separation}}}};
  }

  Blend blend;
  Matrix residuals;
  std::vector<double> lengths;
  std::vector<double> along;
  double separation = 0;
};

class PairScorer {
 public:
  PairScorer(const Dataset& data, const DiscriminantFit& fit) : data_(data), fit_(fit) {
    std::vector<std::size_t> classes;
    for (std::size_t i = 0; i < data.table.rows; ++i) {
      classes.push_back(data.classes[i] == 0 ? 0 : 1);
      if (data_.weight(i) > 0) members_[classes[i]].push_back(i);
    }
    if (members_[0].size() < 2 || members_[1].size() < 2) {
      refuse("Leaving a pair out needs at least two rows of each class. Add more rows.");
    }
    for (std::size_t k = 0; has_closed_form(fit, 2) && k < fit.n_covariances(); ++k)
      whitened_.emplace_back(fit, k, data.table, classes);
  }

  [[nodiscard]] double auc() const {
    std::vector<double> credits(members_[1].size());
    const double work = static_cast<double>(credits.size() * members_[0].size()) *
                        static_cast<double>(8 * fit_.n_features() + 1000);
    // Refits are threaded within, and each holds a copy of the rows.
    parallel_for(credits.size(), whitened_.empty() ? 0 : work, [&](std::size_t n) {
      credits[n] = data_.weight(members_[1][n]) * credit_of(members_[1][n]);
    });
    return std::accumulate(credits.begin(), credits.end(), 0.0) / fit_.moments->weights[0] /
           fit_.moments->weights[1];
  }

 private:
  // The weight of the negative rows that positive row i beats.
  [[nodiscard]] double credit_of(std::size_t i) const {
    double credit = 0;
    std::vector<std::size_t> left;
    for (std::size_t n = 0; n < members_[0].size(); ++n) {
      if (n % rows_between_interrupts == rows_between_interrupts - 1) check_interrupt();
      const std::size_t j = members_[0][n];
      if (const std::optional<double> closed = closed_form(i, j)) {
        credit += data_.weight(j) * *closed;
      } else {
        left.push_back(j);
      }
    }
    return left.empty() ? credit : credit + by_refits(i, left);
  }

  [[nodiscard]] std::optional<double> closed_form(std::size_t i, std::size_t j) const {
    if (whitened_.empty()) return {};
    const Removal positive{1, data_.weight(i), fit_.moments->weights[1]};
    const Removal negative{0, data_.weight(j), fit_.moments->weights[0]};
    double lead = 0;
    double size = 0;
    double terms = 0;
    for (std::size_t k = 0; k < whitened_.size(); ++k) {
      Downdate<3> without = whitened_[k].downdate(i, j);
      if (!without.remove(0, positive) || !without.remove(1, negative)) return {};
      terms += whitened_[k].lengths[i] + whitened_[k].lengths[j] + whitened_[k].separation;
      const auto add = [&](double favourable, double unfavourable) {
        lead += favourable - unfavourable;
        size += favourable + unfavourable;
      };
      if (k == 0)
        add(without.distance({1, negative.recoil(), 1}), without.distance({0, 1 + negative.recoil(), 0}));
      if (k + 1 == whitened_.size()) {
        add(without.distance({positive.recoil(), 1, -1}), without.distance({1 + positive.recoil(), 0, 0}));
      }
    }
    // Beside a far outlier the distances are small differences of large terms, and a close call is in doubt.
    if (terms > most_cancellation * size && std::abs(lead) <= tie_tolerance * terms) return {};
    return credit_for(lead, size);
  }

  [[nodiscard]] double by_refits(std::size_t i, std::span<const std::size_t> negatives) const {
    const std::size_t features = fit_.n_features();
    std::vector<double> row(features);
    read_rows(data_.table, {i, i + 1}, {0, features}, nullptr, row.data(), features);
    std::vector<double> credits(negatives.size());
    for_each_refit(
        data_, Folds::of_single_rows(negatives, data_.table.rows, i), fit_.options, fit_.moments->shares(),
        [&](std::size_t n, const Table& negative, const DiscriminantScorer& scorer) {
          const auto score = [&](const Table& table) {
            std::array<double, max_lanes<double>> out{};
            scorer.decision_values(table, {0, 1}, out.data(), out.size());
            return out[0];
          };
          const double high = score(Table::row_major(row.data(), 1, features));
          const double low = score(negative);
          credits[n] = data_.weight(negatives[n]) * credit_for(high - low, std::abs(high) + std::abs(low));
        });
    return std::accumulate(credits.begin(), credits.end(), 0.0);
  }

  const Dataset& data_;
  const DiscriminantFit& fit_;
  std::array<std::vector<std::size_t>, 2> members_;
  std::vector<Whitened> whitened_;
};

}  // namespace

double discriminant_leave_pair_out_auc(const Dataset& data, const DiscriminantOptions& options) {
  const Model model = fit_discriminant(data, options);
  if (data.n_classes != 2)
    refuse("leave_pair_out_auc is for two classes, and y has ", data.n_classes, ". Compare two at a time.");
  return PairScorer(data, static_cast<const DiscriminantScorer&>(*model.scorer()).fit()).auc();
}

}  // namespace hanbetsu
