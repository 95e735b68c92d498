#include "svm/coupling_tiles.hpp"

#include "runtime/simd_math.hpp"

namespace hanbetsu {
namespace svm {
namespace {

using V = Vec<double>;

// Calls use(value, own_is_first) for class `own` against each other class, with the value positive for `own`.
template <class Use>
[[gnu::always_inline]] inline void for_each_rival(const double* pairs, std::size_t own, std::size_t n_classes,
                                                  std::size_t stride, const Use& use) {
  std::size_t first_pair = 0;  // Of the class `other`.
  for (std::size_t other = 0; other < own; first_pair += n_classes - 1 - other++) {
    use(-load(pairs + (first_pair + own - other - 1) * stride), false);
  }
  for (std::size_t later = 0; later < n_classes - 1 - own; ++later)
    use(load(pairs + (first_pair + later) * stride), true);
}

void vote(const double* decisions, std::size_t n_classes, std::size_t stride, double* scores) {
  for (std::size_t own = 0; own < n_classes; ++own) {
    for (std::size_t r = 0; r < stride; r += lanes<double>) {
      V votes{};
      V margin{};
      for_each_rival(decisions + r, own, n_classes, stride, [&](V value, bool wins_ties) {
        votes += (wins_ties ? value >= 0 : value > 0) ? broadcast(1.0) : V{};
        margin += value;
      });
      store(scores + own * stride + r, votes + margin / (3 * (max(margin, -margin) + 1)));
    }
  }
}

void couple(const double* log_odds, std::size_t n_classes, std::size_t rows, std::size_t stride,
            double* log_posteriors) {
  for (std::size_t own = 0; own < n_classes; ++own) {
    for (std::size_t r = 0; r < rows; r += lanes<double>) {
      V lowest{};
      V undefined{};  // NaN if any value is not finite.
      for_each_rival(log_odds + r, own, n_classes, stride, [&](V value, bool) {
        lowest = min(lowest, value);
        undefined += value * 0;
      });
      V sum = exp_nonpositive(lowest) + undefined;
      for_each_rival(log_odds + r, own, n_classes, stride,
                     [&](V value, bool) { sum += exp_nonpositive(lowest - value); });
      for (std::size_t lane = 0; lane < lanes<double>; ++lane)
        log_posteriors[own * stride + r + lane] = lowest[lane] - __builtin_log(sum[lane]);
    }
  }
}

}  // namespace
}  // namespace svm

template <>
const svm::CouplingTiles& tiles_for<svm::CouplingTiles, ThisIsa>() {
  static constexpr svm::CouplingTiles table{svm::vote, svm::couple};
  return table;
}

}  // namespace hanbetsu
