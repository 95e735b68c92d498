// The log-odds of class a against class b, split by feature.
//
// LDA: feature j adds (c_a - c_b)_j (x - (m_a + m_b) / 2)_j, with c the coefficients and m the means.
// QDA: it adds its term of d_b' inverse_b d_b / 2 - d_a' inverse_a d_a / 2, with d = x - m.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "discriminant/scorer.hpp"
#include "hanbetsu/discriminant.hpp"
#include "model/batch.hpp"
#include "runtime/refuse.hpp"
#include "runtime/table.hpp"

namespace hanbetsu {
namespace {

// From here up, two features mostly stand in for each other, and their separate terms tend to cancel.
constexpr double strong_correlation = 0.9;

std::vector<std::int32_t> runners_up(const DiscriminantScorer& scorer, const Table& table,
                                     std::span<const std::int32_t> chosen) {
  std::vector<std::int32_t> rivals(table.rows);
  const std::size_t classes = scorer.shape().n_classes;
  for_each_block(scorer.shape(), table.rows, [&](Range rows) {
    const std::size_t stride = round_up(rows.size(), max_lanes<double>);
    const Scratch<double> scores(classes * stride);
    scorer.class_scores(table, rows, scores.data(), stride);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto own = static_cast<std::size_t>(chosen[rows.begin + i]);
      std::size_t best = own == 0 ? 1 : 0;
      for (std::size_t k = best + 1; k < classes; ++k) {
        if (k != own && scores[k * stride + i] > scores[best * stride + i]) best = k;
      }
      rivals[rows.begin + i] = static_cast<std::int32_t>(best);
    }
  });
  return rivals;
}

// Both turn a block of rows of x - centre into their contributions.
void linear_terms(const DiscriminantFit& fit, const std::int32_t* chosen, const std::int32_t* rivals,
                  MatrixView block) {
  for (std::size_t i = 0; i < block.rows; ++i) {
    const auto a = static_cast<std::size_t>(chosen[i]);
    const auto b = static_cast<std::size_t>(rivals[i]);
    double* const row = &block(i, 0);
    for (std::size_t j = 0; j < block.columns; ++j) {
      row[j] = (fit.coefficients(a, j) - fit.coefficients(b, j)) *
               (row[j] - (fit.deviations(a, j) + fit.deviations(b, j)) / 2);
    }
  }
}

void quadratic_terms(const DiscriminantFit& fit, const std::int32_t* chosen, const std::int32_t* rivals,
                     MatrixView block) {
  const Matrix x(block);
  std::fill_n(block.data, x.cells().size(), 0.0);
  Matrix apart = Matrix::uninitialised(block.rows, block.columns);
  std::vector<std::size_t> involved;
  for (std::size_t k = 0; k < fit.n_classes(); ++k) {
    const auto own = static_cast<std::int32_t>(k);
    involved.clear();
    for (std::size_t i = 0; i < block.rows; ++i) {
      if (chosen[i] != own && rivals[i] != own) continue;
      std::transform(x.row(i), x.row(i + 1), fit.deviations.row(k), apart.row(involved.size()), std::minus());
      involved.push_back(i);
    }
    if (involved.empty()) continue;
    const Matrix solved = fit.precisions[k].solve(apart.view().row_block({0, involved.size()}));
    for (std::size_t n = 0; n < involved.size(); ++n) {
      const double half = chosen[involved[n]] == own ? -0.5 : 0.5;
      for (std::size_t j = 0; j < block.columns; ++j)
        block(involved[n], j) += half * apart(n, j) * solved(n, j);
    }
  }
}

}  // namespace

Explanation DiscriminantModel::explain(const Table& table, std::span<double> contributions) const {
  const DiscriminantFit& fit = scorer_->fit();
  const std::size_t features = fit.n_features();
  check_batch(scorer_->shape(), table, contributions.size(), features);
  Explanation result{std::vector<std::int32_t>(table.rows, 1), std::vector<std::int32_t>(table.rows, 0),
                     std::vector<double>(table.rows)};
  if (fit.n_classes() > 2) {
    model_.predict(table, result.chosen);
    result.rival = runners_up(*scorer_, table, result.chosen);
  }
  const auto baseline_of = [&](std::int32_t own) {
    const auto k = static_cast<std::size_t>(own);
    return fit.options.quadratic ? scorer_->offsets()[k] : std::log(priors()[k]);
  };
  for_each_block(scorer_->shape(), table.rows, [&](Range rows) {
    const MatrixView block{&contributions[rows.begin * features], rows.size(), features};
    read_rows(table, rows, {0, features}, fit.centre.data(), block.data, features);
    (fit.options.quadratic ? quadratic_terms : linear_terms)(fit, &result.chosen[rows.begin],
                                                             &result.rival[rows.begin], block);
    for (std::size_t i = rows.begin; i < rows.end; ++i) {
      result.baselines[i] = baseline_of(result.chosen[i]) - baseline_of(result.rival[i]);
    }
  });
  return result;
}

std::vector<std::size_t> DiscriminantModel::correlated_groups(std::span<const std::size_t> features) const {
  if (std::ranges::adjacent_find(features, std::greater_equal()) != features.end() ||
      (!features.empty() && features.back() >= model_.n_features())) {
    refuse("Give features below ", model_.n_features(), ", in rising order.");
  }
  check_square_room(1, features.size());
  const Matrix scatter = scorer_->fit().moments->scatter({0, model_.n_classes()}, features);
  std::vector<double> spreads(features.size());
  std::vector<std::size_t> groups(features.begin(), features.end());
  for (std::size_t i = 0; i < features.size(); ++i) {
    spreads[i] = std::sqrt(scatter(i, i));
    for (std::size_t j = 0; j < i; ++j) {
      if (groups[i] == groups[j] || !(std::abs(scatter(i, j)) > strong_correlation * spreads[i] * spreads[j]))
        continue;
      const auto [first, second] = std::minmax({groups[i], groups[j]});
      std::ranges::replace(groups, second, first);
    }
  }
  return groups;
}

}  // namespace hanbetsu
