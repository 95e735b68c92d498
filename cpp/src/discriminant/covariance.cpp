// The policy for singular data: drop what carries nothing, then shrink whatever is still singular.
#include "discriminant/covariance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "discriminant/columns.hpp"
#include "discriminant/factor.hpp"
#include "discriminant/wide.hpp"
#include "runtime/dense.hpp"
#include "runtime/parallel.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

// With enormous weights the automatic amount would vanish, and leave the covariance singular.
constexpr double least_rescue = 1e-8;
// Wide rows whose weights add up to more than the features stand for tall data, and are fitted as such while
// square matrices are affordable.
constexpr std::size_t affordable_features = 2048;

// Of the covariance R on the scale of Columns.
struct Spectrum {
  double trace = 0;
  double trace_of_square = 0;
};

// Chen, Wiesel, Eldar and Hero's oracle approximating shrinkage, without their terms in 2 / p.
double oas_amount(Spectrum spectrum, std::size_t features, double freedom) {
  const double squared_trace = spectrum.trace * spectrum.trace;
  const double excess = spectrum.trace_of_square - squared_trace / static_cast<double>(features);
  if (!(excess > 0)) return 1;
  return std::min(1.0, (spectrum.trace_of_square + squared_trace) / ((freedom + 1) * excess));
}

double kept_share(const DiscriminantOptions& options, double shrinkage) {
  return (1 - options.reg_param) * (1 - shrinkage);
}

// The lower triangle. `pooled` is the scatter of all classes; it is read only if the blend pools.
Matrix blended(const ClassMoments& moments, const Blend& blend, std::span<const std::size_t> features,
               const Matrix& pooled) {
  Matrix sum = blend.pooling == 1 ? pooled.copy() : moments.scatter({blend.own, blend.own + 1}, features);
  const std::span<double> cells = sum.cells();
  if (blend.pooling > 0 && blend.pooling < 1) {
    std::ranges::transform(cells, pooled.cells(), cells.begin(), [&](double own, double all) {
      return (1 - blend.pooling) * own + blend.pooling * all;
    });
  }
  const double reciprocal = 1 / blend.divisor;
  for (double& cell : cells) cell *= reciprocal;
  return sum;
}

Precision precision_of(Factor factor, const Columns& columns) {
  Precision precision;
  precision.log_determinant = factor.log_determinant;
  const std::size_t features = columns.variances.size();
  if (columns.kept.size() == features) {
    precision.whitener = std::move(factor.whitener);
    return precision;
  }
  precision.whitener = Matrix(features, features);
  for (std::size_t i = 0; i < columns.kept.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j)
      precision.whitener(columns.kept[i], columns.kept[j]) = factor.whitener(i, j);
  }
  return precision;
}

// Both forms of a covariance offer its spectrum, and the inverse of share * covariance + diag(ridge) unless
// that is singular.
struct DenseForm {
  const Columns& columns;
  Matrix covariance;

  [[nodiscard]] Spectrum spectrum() const {
    std::vector<double> reciprocals;
    for (const std::size_t j : columns.kept) reciprocals.push_back(1 / columns.variances[j]);
    Spectrum sums;
    for (std::size_t i = 0; i < covariance.rows(); ++i) {
      const double* const row = covariance.row(i);
      double squares = 0;
      for (std::size_t j = 0; j < i; ++j) squares += row[j] * reciprocals[j] * row[j];
      const double diagonal = row[i] * reciprocals[i];
      sums.trace += diagonal;
      sums.trace_of_square += 2 * squares * reciprocals[i] + diagonal * diagonal;
    }
    return sums;
  }

  [[nodiscard]] std::optional<Precision> invert(double share, std::vector<double> ridge) const {
    Matrix regularised;
    if (!ridge.empty()) {
      regularised = covariance.copy();
      for (double& cell : regularised.cells()) cell *= share;
      for (std::size_t i = 0; i < covariance.rows(); ++i) regularised(i, i) += ridge[columns.kept[i]];
    }
    const Matrix& target = ridge.empty() ? covariance : regularised;
    for (std::size_t i = 0; i < target.rows(); ++i) {
      if (target(i, i) == 0) return {};
    }
    Factor factor = factorise(target);
    if (!factor.dependent.empty()) return {};
    Precision precision = precision_of(std::move(factor), columns);
    precision.ridge = std::move(ridge);
    return precision;
  }
};

struct LowRankForm {
  const Columns& columns;
  ConstMatrixView z;
  std::vector<double> roots;  // The covariance is the scatter of the rows roots[i] * z[i].
  const Matrix& gram;         // Of z on the scale of Columns.
  bool ridge_follows_scale;

  [[nodiscard]] Spectrum spectrum() const {
    Spectrum sums;
    for (std::size_t i = 0; i < z.rows; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        const double cell = roots[i] * roots[j] * gram(i, j);
        sums.trace += i == j ? cell : 0;
        sums.trace_of_square += (i == j ? 1 : 2) * cell * cell;
      }
    }
    return sums;
  }

  [[nodiscard]] std::optional<Precision> invert(double share, std::vector<double> ridge) const {
    if (ridge.empty()) return {};
    Precision precision;
    precision.ridge = std::move(ridge);
    precision.make_low_rank(z);
    const std::size_t any = columns.kept.front();
    const double scale = ridge_follows_scale ? share * columns.variances[any] / precision.ridge[any] : share;
    Matrix& core = precision.whitener;
    core = ridge_follows_scale ? gram.copy() : weighted_gram(z, precision.inverse_ridge);
    for (std::size_t i = 0; i < z.rows; ++i) {
      for (std::size_t j = 0; j <= i; ++j) core(i, j) *= scale * roots[i] * roots[j];
      if (!(++core(i, i) * rank_tolerance < 1)) return {};
    }
    if (cholesky(core.view()) > 0) return {};
    for (std::size_t i = 0; i < z.rows; ++i) precision.log_determinant += 2 * std::log(core(i, i));
    for (const std::size_t j : columns.kept) precision.log_determinant += std::log(precision.ridge[j]);
    invert_lower(core.view());
    for (std::size_t i = 0; i < z.rows; ++i) {
      for (std::size_t j = 0; j <= i; ++j) core(i, j) *= std::sqrt(share) * roots[j];
    }
    return precision;
  }
};

class Estimator {
 public:
  explicit Estimator(DiscriminantFit& fit)
      : fit_(fit),
        moments_(*fit.moments),
        options_(fit.options),
        shrinks_(options_.automatic_shrinkage || options_.shrinkage > 0),
        pooled_blend_(moments_, {.ddof = options_.ddof}, 0),
        columns_(fit, pooled_blend_.divisor, options_.reg_param > 0 && !shrinks_),
        singular_(fit.n_covariances()) {}

  void run() {
    fit_.precisions.resize(fit_.n_covariances());
    fit_.regularisation.shrinkage.resize(fit_.n_covariances());
    const std::size_t kept = columns_.kept.size();
    const bool tall =
        std::max(static_cast<double>(moments_.rows), moments_.total_weight()) > static_cast<double>(kept);
    const bool few_kept = kept <= moments_.rows || (tall && kept <= affordable_features);
    if (moments_.is_wide() && kept > 0 && (!few_kept || fit_.n_features() > affordable_features)) {
      estimate_low_rank();
    } else {
      estimate_dense(tall && !shrinks_ && options_.reg_param == 0);
    }
    for (std::size_t k = 0; k < singular_.size(); ++k) {
      const bool absent = options_.quadratic && moments_.weights[k] == 0;
      if (singular_[k] != 0 && !absent) fit_.regularisation.singular.push_back(k);
    }
    fit_.regularisation.dropped_features = columns_.dropped();
    fit_.regularisation.separating_features = std::move(columns_.separating);
  }

 private:
  void estimate_dense(bool drops_combinations) {
    check_square_room(fit_.n_covariances(), fit_.n_features());
    const Range all{0, fit_.n_classes()};
    Matrix pooled = moments_.scatter(all, columns_.kept);
    if (drops_combinations) {
      Factor factor = factorise(blended(moments_, pooled_blend_, columns_.kept, pooled));
      if (!options_.quadratic && factor.dependent.empty() && !pooled_blend_.exhausted) {
        fit_.precisions[0] = precision_of(std::move(factor), columns_);
        return;
      }
      if (columns_.drop_combinations(fit_, factor)) pooled = moments_.scatter(all, columns_.kept);
    }
    const auto size = static_cast<double>(columns_.kept.size());
    for_each_blend(size * size * (size + 200), [&](const Blend& blend) {
      regularise(DenseForm{columns_, blended(moments_, blend, columns_.kept, pooled)}, blend);
    });
  }

  void estimate_low_rank() {
    std::vector<double> reciprocals = columns_.variances;
    for (double& value : reciprocals) value = value > 0 ? 1 / value : 0;
    const bool shared = !options_.quadratic || options_.pooling > 0;
    check_square_room(shared ? fit_.n_covariances() : 1, moments_.residuals.rows());
    const Matrix shared_gram = shared ? weighted_gram(moments_.residuals.view(), reciprocals) : Matrix();
    for_each_blend(static_cast<double>(moments_.residuals.cells().size()), [&](const Blend& blend) {
      const ConstMatrixView z = moments_.residuals.view().row_block(moments_.residual_rows(blend.classes));
      std::vector<double> roots;
      for (std::size_t k = blend.classes.begin; k < blend.classes.end; ++k) {
        roots.insert(roots.end(), moments_.residual_rows({k, k + 1}).size(),
                     std::sqrt(blend.share_of(k) / blend.divisor));
      }
      const Matrix own_gram = shared ? Matrix() : weighted_gram(z, reciprocals);
      regularise(LowRankForm{columns_, z, std::move(roots), shared ? shared_gram : own_gram,
                             options_.reg_param == 0},
                 blend);
    });
  }

  template <class Body>
  void for_each_blend(double work_each, const Body& body) const {
    parallel_for(fit_.n_covariances(), work_each * static_cast<double>(fit_.n_covariances()),
                 [&](std::size_t k) { body(Blend(moments_, options_, k)); });
  }

  [[nodiscard]] std::vector<double> ridge_for(double shrinkage, double trace) const {
    if (shrinkage == 0 && options_.reg_param == 0) return {};
    const double mean_variance = trace > 0 ? trace / static_cast<double>(columns_.kept.size()) : 1;
    std::vector<double> ridge(fit_.n_features());
    for (const std::size_t j : columns_.kept) {
      ridge[j] =
          (1 - options_.reg_param) * shrinkage * mean_variance * columns_.variances[j] + options_.reg_param;
    }
    return ridge;
  }

  template <class Form>
  void regularise(const Form& form, const Blend& blend) {
    Spectrum spectrum = shrinks_ || blend.exhausted ? form.spectrum() : Spectrum{};
    if (blend.exhausted && spectrum.trace > 0) {
      refuse(
          "ddof=1 needs sample_weight to add up to more than 1 in each class. Give weights that count rows, "
          "or use ddof=0.");
    }
    double& shrinkage = fit_.regularisation.shrinkage[blend.own];
    const auto attempt = [&](double amount) {
      shrinkage = amount;
      return form.invert(kept_share(options_, amount), ridge_for(amount, spectrum.trace));
    };
    const auto automatic = [&] { return oas_amount(spectrum, columns_.kept.size(), blend.freedom); };
    std::optional<Precision> precision =
        attempt(options_.automatic_shrinkage ? automatic() : options_.shrinkage);
    if (!precision) {
      singular_[blend.own] = 1;
      spectrum = form.spectrum();
      precision = attempt(std::max(automatic(), least_rescue));
    }
    if (!precision) precision = attempt(1);
    if (!precision)
      refuse("A class's covariance is beyond the range of float64. Rescale X, or sample_weight.");
    fit_.precisions[blend.own] = std::move(*precision);
  }

  DiscriminantFit& fit_;
  const ClassMoments& moments_;
  const DiscriminantOptions& options_;
  bool shrinks_;
  Blend pooled_blend_;
  Columns columns_;
  std::vector<std::uint8_t> singular_;
};

}  // namespace

Blend::Blend(const ClassMoments& moments, const DiscriminantOptions& options, std::size_t k)
    : own(k),
      pooling(options.quadratic ? options.pooling : 1),
      classes(pooling > 0 ? Range{0, moments.n_classes()} : Range{k, k + 1}) {
  double weight = 0;
  double means = 0;
  for (std::size_t other = classes.begin; other < classes.end; ++other) {
    weight += share_of(other) * moments.weights[other];
    means += moments.weights[other] > 0 ? share_of(other) : 0;
  }
  freedom = std::max(0.0, weight - means);
  exhausted = !(weight - options.ddof * means > rank_tolerance * weight);
  divisor = exhausted ? 1 : weight - options.ddof * means;
}

void estimate_precisions(DiscriminantFit& fit) { Estimator(fit).run(); }

Matrix covariance_of(const DiscriminantFit& fit, std::size_t k) {
  const ClassMoments& moments = *fit.moments;
  std::vector<std::size_t> features(fit.n_features());
  std::iota(features.begin(), features.end(), 0);
  const Blend blend(moments, fit.options, k);
  Matrix covariance = blended(moments, blend, features,
                              blend.pooling > 0 ? moments.scatter(blend.classes, features) : Matrix());
  const double share = kept_share(fit.options, fit.regularisation.shrinkage[k]);
  const std::vector<double>& ridge = fit.precisions[k].ridge;
  for (const std::size_t i : features) {
    for (std::size_t j = 0; j <= i; ++j) covariance(j, i) = covariance(i, j) *= share;
    if (!ridge.empty()) covariance(i, i) += ridge[i];
  }
  return covariance;
}

double variance_along(const DiscriminantFit& fit, std::span<const double> direction) {
  const ConstMatrixView column{direction.data(), direction.size(), 1};
  if (!fit.moments->is_wide()) {
    return dot(product(covariance_of(fit, 0).view(), column).row(0), direction.data(), direction.size());
  }
  const Matrix along = product(fit.moments->residuals.view(), column);
  double variance = dot(along.row(0), along.row(0), along.rows()) /
                    Blend(*fit.moments, fit.options, 0).divisor *
                    kept_share(fit.options, fit.regularisation.shrinkage[0]);
  const std::vector<double>& ridge = fit.precisions[0].ridge;
  for (std::size_t j = 0; j < ridge.size(); ++j) variance += ridge[j] * direction[j] * direction[j];
  return variance;
}

}  // namespace hanbetsu
