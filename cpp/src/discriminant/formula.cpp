#include "hanbetsu/formula.hpp"

#include "discriminant/scorer.hpp"
#include "hanbetsu/discriminant.hpp"

namespace hanbetsu {
namespace {

// M, or M Z inv(D) in the notation of precision.hpp.
std::vector<double> projection_of(const Precision& precision) {
  if (!precision.is_low_rank()) return {precision.whitener.cells().begin(), precision.whitener.cells().end()};
  Matrix unscaled(precision.whitener.rows(), precision.inverse_ridge.size());
  precision.residuals.add_combinations(precision.whitener.view(), unscaled);
  std::vector<double> cells(unscaled.cells().begin(), unscaled.cells().end());
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] *= precision.inverse_ridge[i % unscaled.columns()];
  return cells;
}

}  // namespace

DiscriminantFormula discriminant_formula(const Model& model) {
  const bool quadratic = DiscriminantModel(model).options().quadratic;
  const auto& scorer = static_cast<const DiscriminantScorer&>(*model.scorer());
  const DiscriminantFit& fit = scorer.fit();
  if (!quadratic) return {fit.centre, scorer.decision_form().intercepts, scorer.decision_form().coefficients};

  DiscriminantFormula formula{fit.centre, scorer.offsets()};
  for (std::size_t k = 0; k < fit.n_classes(); ++k) {
    const double* const mean = fit.deviations.row(k);
    formula.distances.push_back(
        {{mean, mean + fit.n_features()}, projection_of(fit.precisions[k]), fit.precisions[k].inverse_ridge});
  }
  return formula;
}

}  // namespace hanbetsu
