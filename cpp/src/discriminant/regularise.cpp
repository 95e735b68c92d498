#include "discriminant/regularise.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <optional>

#include "discriminant/covariance.hpp"
#include "discriminant/inversion.hpp"
#include "runtime/parallel.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

// With enormous weights the automatic amount would vanish, and leave the covariance singular.
constexpr double least_rescue = 1e-8;
// With more targets, their products with each other would cost more than joining saves.
constexpr std::size_t rows_per_joined_target = 8;

// Chen, Wiesel, Eldar and Hero's oracle approximating shrinkage, without their terms in 2 / p.
double oas_amount(Spectrum spectrum, std::size_t features, double freedom) {
  const double squared_trace = spectrum.trace * spectrum.trace;
  const double excess = spectrum.trace_of_square - squared_trace / static_cast<double>(features);
  if (!(excess > 0)) return 1;
  return std::min(1.0, (spectrum.trace_of_square + squared_trace) / ((freedom + 1) * excess));
}

class Estimator {
 public:
  Estimator(DiscriminantFit& fit, ConstMatrixView targets)
      : fit_(fit),
        targets_(targets),
        moments_(*fit.moments),
        options_(fit.options),
        shrinks_(options_.automatic_shrinkage || options_.shrinkage > 0),
        pooled_blend_(moments_, {.ddof = options_.ddof}, 0),
        columns_(fit, pooled_blend_.divisor, options_.reg_param > 0 && !shrinks_),
        singular_(fit.n_covariances()) {}

  Matrix run() {
    fit_.precisions.resize(fit_.n_covariances());
    fit_.regularisation.shrinkage.resize(fit_.n_covariances());
    const std::size_t kept = columns_.kept.size();
    const bool tall =
        std::max(static_cast<double>(moments_.rows), moments_.total_weight()) > static_cast<double>(kept);
    Matrix solved;
    if (moments_.is_wide() && kept > 0 && (!tall || fit_.n_features() > affordable_features)) {
      solved = estimate_low_rank();
    } else {
      estimate_dense(tall && !shrinks_ && options_.reg_param == 0);
      if (targets_.rows > 0) solved = fit_.precisions[0].solve(targets_);
    }
    for (std::size_t k = 0; k < singular_.size(); ++k) {
      const bool absent = options_.quadratic && moments_.weights[k] == 0;
      if (singular_[k] != 0 && !absent) fit_.regularisation.singular.push_back(k);
    }
    fit_.regularisation.dropped_features = columns_.dropped();
    fit_.regularisation.separating_features = std::move(columns_.separating);
    return solved;
  }

 private:
  [[nodiscard]] double inversion_work() const {
    const auto size = static_cast<double>(columns_.kept.size());
    return size * size * (size + 200);
  }

  // If every class's own covariance is regular, so is their sum, and no column need be dropped.
  bool invert_as_they_are() {
    const auto size = static_cast<double>(columns_.kept.size());
    if (std::ranges::min(moments_.weights) <= size) return false;
    std::atomic<bool> regular = true;
    for_each_blend(inversion_work(), [&](const Blend& blend) {
      if (blend.exhausted) regular = false;
      if (!regular) return;
      std::optional<Precision> precision =
          DenseForm{columns_, blended(moments_, blend, columns_.kept, Matrix())}.invert(1, {});
      if (precision) {
        fit_.precisions[blend.own] = std::move(*precision);
      } else {
        regular = false;
      }
    });
    return regular;
  }

  void estimate_dense(bool drops_combinations) {
    check_square_room(fit_.n_covariances(), fit_.n_features());
    if (drops_combinations && options_.quadratic && options_.pooling == 0 && invert_as_they_are()) return;
    if (drops_combinations) {
      Factor factor = factorise(blended(moments_, pooled_blend_, columns_.kept, Matrix()));
      if (!options_.quadratic && factor.dependent.empty() && !pooled_blend_.exhausted) {
        fit_.precisions[0] = precision_of(std::move(factor), columns_);
        return;
      }
      columns_.drop_combinations(fit_, factor);
    }
    const Matrix pooled =
        options_.pooling > 0 ? moments_.scatter({0, fit_.n_classes()}, columns_.kept) : Matrix();
    for_each_blend(inversion_work(), [&](const Blend& blend) {
      regularise(DenseForm{columns_, blended(moments_, blend, columns_.kept, pooled)}, blend);
    });
  }

  // A few targets join the Gram matrix, which saves a pass over the residuals.
  Matrix estimate_low_rank() {
    std::vector<double> reciprocals = columns_.variances;
    for (double& value : reciprocals) value = value > 0 ? 1 / value : 0;
    const bool shared = !options_.quadratic || options_.pooling > 0;
    const Residuals all(moments_);
    check_square_room(shared ? fit_.n_covariances() : 1, all.rows());
    const ConstMatrixView joined =
        rows_per_joined_target * targets_.rows <= all.rows() ? targets_ : ConstMatrixView{};
    const Matrix shared_gram = shared ? all.gram(reciprocals, joined) : Matrix();
    for_each_blend(static_cast<double>(all.rows() * fit_.n_features()), [&](const Blend& blend) {
      const Residuals z(moments_, blend.classes);
      std::vector<double> roots;
      for (std::size_t k = blend.classes.begin; k < blend.classes.end; ++k) {
        roots.insert(roots.end(), moments_.residual_rows({k, k + 1}).size(),
                     std::sqrt(blend.share_of(k) / blend.divisor));
      }
      const Matrix own_gram = shared ? Matrix() : z.gram(reciprocals);
      const ConstMatrixView gram =
          (shared ? shared_gram : own_gram).view().block({0, z.rows()}, {0, z.rows()});
      regularise(LowRankForm{columns_, z, std::move(roots), gram, options_.reg_param == 0}, blend);
    });
    if (targets_.rows == 0) return {};
    const Precision& precision = fit_.precisions[0];
    if (joined.rows == 0) return precision.solve(targets_);
    const std::size_t any = columns_.kept.front();
    return precision.solve(targets_,
                           shared_gram.view().block({all.rows(), shared_gram.rows()}, {0, all.rows()}),
                           columns_.variances[any] / precision.ridge[any]);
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
  ConstMatrixView targets_;
  const ClassMoments& moments_;
  const DiscriminantOptions& options_;
  bool shrinks_;
  Blend pooled_blend_;
  Columns columns_;
  std::vector<std::uint8_t> singular_;
};

}  // namespace

Matrix estimate_precisions(DiscriminantFit& fit, ConstMatrixView targets) {
  return Estimator(fit, targets).run();
}

}  // namespace hanbetsu
