// DiscriminantModel's parameters and distances. Explanations and the summary have files of their own.
#include <algorithm>
#include <cmath>
#include <limits>

#include "discriminant/canonical.hpp"
#include "discriminant/covariance.hpp"
#include "discriminant/scorer.hpp"
#include "hanbetsu/discriminant.hpp"
#include "model/batch.hpp"
#include "model/score_tiles.hpp"
#include "runtime/dense.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/distributions.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
// About what one chi-square tail costs.
constexpr double tail_work = 2000;

std::vector<double> cells_of(const Matrix& matrix) { return {matrix.cells().begin(), matrix.cells().end()}; }

// Has fill(rows, target) compute `values` numbers for each row of a block, and writes them row by row.
template <class Fill>
void map_rows(const ScorerShape& shape, const Table& table, std::size_t values, std::span<double> out,
              const Fill& fill) {
  check_batch(shape, table, out.size(), values);
  for_each_block(shape, values == 0 ? 0 : table.rows, [&](Range rows) {
    const std::size_t stride = round_up(rows.size(), max_lanes<double>);
    const Scratch<double> block(values * stride);
    fill(rows, ScoreTarget{block.data(), stride});
    tiles<ScoreTiles>().write_rows({block.data(), values, rows.size(), stride}, &out[rows.begin * values]);
  });
}

// The decision value from which the rule picks class 1. With costs that reward errors, it picks class 0
// there.
struct Cut {
  double at = 0;
  bool reversed = false;
};

Cut cut_of(const DecisionRule& rule) {
  if (rule.min_score) return {*rule.min_score};
  if (rule.min_probability) return {std::log(*rule.min_probability) - std::log1p(-*rule.min_probability)};
  if (rule.costs.empty()) return {};
  const double false_alarm = rule.costs[1] - rule.costs[0];
  const double miss = rule.costs[2] - rule.costs[3];
  if (false_alarm >= 0 && miss <= 0) return {infinity};
  if (false_alarm <= 0 && miss >= 0) return {-infinity};
  return {std::log(false_alarm / miss), miss < 0};
}

}  // namespace

DiscriminantModel::DiscriminantModel(Model model)
    : model_(std::move(model)), scorer_(dynamic_cast<const DiscriminantScorer*>(model_.scorer().get())) {
  if (scorer_ == nullptr) refuse("This model is not a discriminant. Check its kind first.");
}

const DiscriminantScorer& DiscriminantModel::linear_scorer() const {
  if (options().quadratic) refuse("This is defined for LDA only, and the model is a QDA.");
  return *scorer_;
}

const DiscriminantOptions& DiscriminantModel::options() const { return scorer_->fit().options; }
const Regularisation& DiscriminantModel::regularisation() const { return scorer_->fit().regularisation; }
const std::vector<double>& DiscriminantModel::class_weights() const {
  return scorer_->fit().moments->weights;
}
const std::vector<double>& DiscriminantModel::priors() const { return scorer_->priors(); }
const CanonicalAxes& DiscriminantModel::canonical_axes() const { return linear_scorer().axes(); }

Moments DiscriminantModel::moments() const {
  if (scorer_->fit().moments->rows == 0) {
    refuse(
        "This model was made from means and covariances, so it does not know its sample size. Fit one on "
        "rows.");
  }
  return Moments(scorer_->fit().moments);
}

std::vector<double> DiscriminantModel::means() const {
  const ClassMoments& moments = *scorer_->fit().moments;
  std::vector<double> means = cells_of(moments.anchors);
  for (std::size_t i = 0; i < means.size(); ++i) {
    means[i] += moments.weights[i / moments.n_features()] > 0 ? moments.offsets.cells()[i] : not_a_number;
  }
  return means;
}

std::vector<double> DiscriminantModel::covariances() const {
  const DiscriminantFit& fit = scorer_->fit();
  check_square_room(fit.n_covariances(), fit.n_features());
  std::vector<double> all;
  all.reserve(fit.n_covariances() * fit.n_features() * fit.n_features());
  for (std::size_t k = 0; k < fit.n_covariances(); ++k) {
    const Matrix covariance = covariance_of(fit, k);
    all.insert(all.end(), covariance.cells().begin(), covariance.cells().end());
  }
  return all;
}

void DiscriminantModel::mahalanobis(const Table& table, std::span<double> distances) const {
  const DiscriminantFit& fit = scorer_->fit();
  ScorerShape shape = scorer_->shape();
  shape.block_rows = distance_block_rows(fit);
  shape.work_per_row = distance_work(fit);
  std::vector<double> constants = fit.moments->weights;
  for (double& constant : constants) constant = constant > 0 ? 0 : infinity;
  const std::vector<Matrix>& projected = scorer_->projected();
  map_rows(shape, table, fit.n_classes(), distances, [&](Range rows, ScoreTarget out) {
    distance_forms(fit, projected, constants.data(), 1, table, rows, out);
    // The features are finite, so NaN can only be the difference of two overflows.
    for (std::size_t k = 0; k < fit.n_classes(); ++k) {
      std::replace_if(
          out.row(k), out.row(k) + rows.size(), [](double value) { return std::isnan(value); }, infinity);
    }
  });
}

void DiscriminantModel::typicality(const Table& table, std::span<double> probabilities) const {
  mahalanobis(table, probabilities);
  const ChiSquare distribution(static_cast<double>(scorer_->fit().rank()));
  parallel_blocks(probabilities.size(), 1024, tail_work, [&](Range block) {
    for (double& value : probabilities.subspan(block.begin, block.size())) value = distribution.tail(value);
  });
}

LinearForm DiscriminantModel::linear_form() const {
  LinearForm form = linear_scorer().decision_form();
  const std::vector<double>& centre = scorer_->fit().centre;
  for (std::size_t k = 0; k < form.intercepts.size(); ++k) {
    form.intercepts[k] -= dot(&form.coefficients[k * centre.size()], centre.data(), centre.size());
  }
  return form;
}

std::vector<double> DiscriminantModel::canonical_correlations() const {
  const DiscriminantFit& fit = linear_scorer().fit();
  return correlations_of(scatter_eigenvalues(fit, canonical_axes_of(fit, fit.moments->shares())));
}

void DiscriminantModel::transform(const Table& table, std::size_t n_axes, std::span<double> variates) const {
  const CanonicalAxes& axes = canonical_axes();
  if (n_axes > axes.eigenvalues.size())
    refuse("The model has ", axes.eigenvalues.size(), " axes. Ask for no more.");
  const DiscriminantFit& fit = scorer_->fit();
  const ConstMatrixView directions{axes.directions.data(), n_axes, fit.n_features()};
  const std::vector<double> mean = fit.mean_deviation(priors());
  std::vector<double> constants(n_axes);
  for (std::size_t i = 0; i < n_axes; ++i) constants[i] = -dot(&directions(i, 0), mean.data(), mean.size());
  map_rows(scorer_->shape(), table, n_axes, variates, [&](Range rows, ScoreTarget out) {
    linear_forms(directions, constants.data(), fit.centre.data(), table, rows, out);
  });
}

std::vector<double> DiscriminantModel::between_covariance() const {
  check_square_room(1, model_.n_features());
  const Matrix root = between_root(linear_scorer().fit(), priors());
  return cells_of(product(root.view().transposed(), root.view()));
}

double DiscriminantModel::fisher_criterion(std::span<const double> direction) const {
  const DiscriminantFit& fit = linear_scorer().fit();
  if (direction.size() != fit.n_features()) {
    refuse("The direction has ", direction.size(), " values. Give one for each of the ", fit.n_features(),
           " features.");
  }
  const double within = variance_along(fit, direction);
  if (!(within > 0 && within < infinity))
    refuse("The direction must be finite, and the data must vary along it.");
  const Matrix along = product(between_root(fit, priors()).view(), {direction.data(), direction.size(), 1});
  return dot(along.row(0), along.row(0), along.rows()) / within;
}

std::vector<double> DiscriminantModel::separation() const {
  const DiscriminantFit& fit = linear_scorer().fit();
  const std::size_t classes = fit.n_classes();
  check_square_room(1, classes);
  std::vector<double> distances(classes * classes);
  parallel_for(classes, static_cast<double>(classes * classes * fit.n_features()), [&](std::size_t k) {
    for (std::size_t l = 0; l < k; ++l) {
      double sum = class_weights()[k] > 0 && class_weights()[l] > 0 ? 0 : not_a_number;
      for (std::size_t j = 0; j < fit.n_features(); ++j) {
        sum +=
            (fit.coefficients(k, j) - fit.coefficients(l, j)) * (fit.deviations(k, j) - fit.deviations(l, j));
      }
      distances[k * classes + l] = distances[l * classes + k] = std::max(sum, 0.0);
    }
  });
  return distances;
}

// The log likelihood ratio is normal, with variance D^2 and mean D^2 / 2 in class 1 and minus that in class
// 0.
double DiscriminantModel::expected_error() const {
  if (model_.n_classes() != 2)
    refuse("expected_error is for two classes. With more, estimate the error by out_of_fold.");
  const double distance = std::sqrt(separation()[1]);
  const std::vector<double>& prior = priors();
  const Cut cut = cut_of(model_.rule());
  const double ratio_cut = std::isinf(cut.at) ? cut.at : cut.at - std::log(prior[1] / prior[0]);
  const double z = ratio_cut == 0 ? 0 : ratio_cut / distance;
  const double error = prior[0] * normal_tail(distance / 2 + z) + prior[1] * normal_tail(distance / 2 - z);
  return cut.reversed ? 1 - error : error;
}

}  // namespace hanbetsu
