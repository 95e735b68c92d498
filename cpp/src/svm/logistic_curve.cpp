#include "svm/logistic_curve.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/interrupt.hpp"

namespace hanbetsu::svm {
namespace {

class LogisticFit {
 public:
  explicit LogisticFit(std::vector<Observation> observations) : seen_(std::move(observations)) {
    double positive = 0;
    double total = 0;
    for (const Observation& one : seen_) {
      total += one.weight;
      positive += one.positive ? one.weight : 0;
    }
    high_ = (positive + 1) / (positive + 2);
    low_ = 1 / (total - positive + 2);
    base_ = std::log((positive * high_ + (total - positive) * low_) /
                     (positive / (positive + 2) + (total - positive) * (1 - low_)));

    // The curve is fitted to scores of mean 0 and variance 1: at a small C they differ only in late digits.
    for (Observation& one : seen_) mean_ += (one.weight /= total) * one.score;
    for (const Observation& one : seen_) deviation_ += one.weight * (one.score - mean_) * (one.score - mean_);
    deviation_ = std::sqrt(deviation_);
    for (Observation& one : seen_) one.score = (one.score - mean_) / deviation_;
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
    check_interrupt();
    double loss = 0;
    Calibration gradient;
    double xx = 1e-12;
    double x1 = 0;
    double one = 1e-12;
    for (const auto& [score, weight, positive] : seen_) {
      const double target = positive ? high_ : low_;
      const double odds = curve.slope * score + curve.offset;
      const double tail = std::exp(-std::abs(odds));
      const double error = weight * ((odds > 0 ? 1 : tail) / (1 + tail) - target);
      const double curvature = weight * tail / ((1 + tail) * (1 + tail));
      loss += weight * (std::max(odds, 0.0) - target * odds + std::log1p(tail));
      gradient = {gradient.slope + error * score, gradient.offset + error};
      xx += curvature * score * score;
      x1 += curvature * score;
      one += curvature;
    }
    const double determinant = xx * one - x1 * x1;
    const Calibration newton{(x1 * gradient.offset - one * gradient.slope) / determinant,
                             (x1 * gradient.slope - xx * gradient.offset) / determinant};
    return {loss, newton, -(newton.slope * gradient.slope + newton.offset * gradient.offset)};
  }

  std::vector<Observation> seen_;
  double high_ = 1;
  double low_ = 0;
  double base_ = 0;  // The log-odds of the mean target.
  double mean_ = 0;
  double deviation_ = 0;
};

}  // namespace

Calibration fit_logistic_curve(std::vector<Observation> observations) {
  return LogisticFit(std::move(observations)).solve();
}

}  // namespace hanbetsu::svm
