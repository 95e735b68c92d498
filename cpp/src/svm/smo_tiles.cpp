// A step makes two passes. One updates the residuals and finds the largest among the variables that can
// rise, i. The other finds the variable j, among those that can fall, whose pairing with i gains most.
#include "svm/smo_tiles.hpp"

#include "runtime/simd.hpp"

namespace hanbetsu {
namespace svm {
namespace {

template <class T>
class Smo {
 public:
  Smo(const Block<T>& block, T* workspace)
      : block_(block),
        length_(round_up(block.size, lanes<T>)),
        cannot_rise_(workspace),
        cannot_fall_(workspace + block.stride),
        half_diagonal_(workspace + 2 * block.stride) {
    for (std::size_t k = 0; k < length_; ++k) {
      cannot_rise_[k] = cannot_fall_[k] = barred;
      half_diagonal_[k] = k < block.size ? row(k)[k] / 2 : 0;
      if (k < block.size) mark_bounds(k);
    }
  }

  BlockResult solve(double goal, std::size_t most_steps) {
    BlockResult result{0, 0};
    std::size_t i = move(0, 0, 0);
    while (result.steps < most_steps && i < block_.size && cannot_rise_[i] == 0) {
      T gap = 0;
      const std::size_t j = partner(i, gap);
      if (!(gap > goal) || j >= block_.size || cannot_fall_[j] != 0) break;

      const double slope = double{block_.residual[i]} - block_.residual[j];
      if (!(slope > 0)) break;
      const double curvature = 2 * (double{half_diagonal_[i]} + half_diagonal_[j] - row(i)[j]);
      const double step = take_step(i, j, slope, curvature);
      result.gain += step * (slope - step * curvature / 2);
      ++result.steps;
      i = move(i, j, static_cast<T>(step));
    }
    return result;
  }

 private:
  using V = Vec<T>;
  using Tags = Vec<Bits<T>>;
  // Added to a residual to put it out of the running. Finite, so that tagging it cannot make a NaN.
  static constexpr T barred = sizeof(T) == 8 ? static_cast<T>(1e300) : static_cast<T>(1e30);
  static constexpr auto tag_mask = static_cast<Bits<T>>(largest_smo_block - 1);

  // Writing each variable's number into the lowest bits of its score lets a plain maximum find the best one.
  static V tagged(V scores, Tags numbers) { return (V)(((Tags)scores & ~tag_mask) | numbers); }
  static std::size_t winner(V scores) {
    return static_cast<std::size_t>(((Tags)fold(scores, [](V a, V b) { return max(a, b); }))[0] & tag_mask);
  }

  [[nodiscard]] const T* row(std::size_t k) const { return block_.kernel + k * block_.stride; }

  void mark_bounds(std::size_t k) {
    cannot_rise_[k] = block_.beta[k] < block_.upper[k] ? 0 : barred;
    cannot_fall_[k] = block_.beta[k] > block_.lower[k] ? 0 : barred;
  }

  double take_step(std::size_t i, std::size_t j, double slope, double curvature) {
    const double room_i = block_.upper[i] - block_.beta[i];
    const double room_j = block_.beta[j] - block_.lower[j];
    const double room = room_i < room_j ? room_i : room_j;
    const double step = slope < curvature * room ? slope / curvature : room;
    // A variable that rounding alone would keep off its bound goes to the bound.
    const double reach = step * (1 + 1e-14);
    block_.beta[i] = reach >= room_i ? block_.upper[i] : block_.beta[i] + step;
    block_.beta[j] = reach >= room_j ? block_.lower[j] : block_.beta[j] - step;
    mark_bounds(i);
    mark_bounds(j);
    return step;
  }

  // Accounts for `step` moving from j to i, and returns the next i.
  std::size_t move(std::size_t i, std::size_t j, T step) {
    const T* row_i = row(i);
    const T* row_j = row(j);
    const T* cannot_rise = cannot_rise_;
    T* residual = block_.residual;
    V best = broadcast(-barred);
    Tags numbers = lane_numbers<Bits<T>>();
    for (std::size_t k = 0, length = length_; k < length;
         k += lanes<T>, numbers += static_cast<Bits<T>>(lanes<T>)) {
      const V updated = fma(load(row_j + k) - load(row_i + k), broadcast(step), load(residual + k));
      store(residual + k, updated);
      best = max(tagged(updated - load(cannot_rise + k), numbers), best);
    }
    return winner(best);
  }

  std::size_t partner(std::size_t i, T& gap) const {
    constexpr T epsilon = sizeof(T) == 8 ? static_cast<T>(1e-16) : static_cast<T>(1e-7);
    constexpr T tiny = sizeof(T) == 8 ? static_cast<T>(1e-200) : static_cast<T>(1e-20);
    const T* row_i = row(i);
    const V top = broadcast(block_.residual[i]);
    const V own = broadcast(half_diagonal_[i]);
    const V flattest = max(own, -own) * epsilon + tiny;
    V steepest{};
    V best{};
    Tags numbers = lane_numbers<Bits<T>>();
    for (std::size_t k = 0; k < length_; k += lanes<T>, numbers += static_cast<Bits<T>>(lanes<T>)) {
      const V slope = max(top - load(block_.residual + k) - load(cannot_fall_ + k), V{});
      const V curvature = max(own + load(half_diagonal_ + k) - load(row_i + k), flattest);
      steepest = max(steepest, slope);
      best = max(tagged(slope * slope / curvature, numbers), best);
    }
    gap = max_of(steepest);
    return winner(best);
  }

  Block<T> block_;
  std::size_t length_;
  T* cannot_rise_;
  T* cannot_fall_;
  T* half_diagonal_;
};

template <class T>
BlockResult solve(const Block<T>& block, double goal, std::size_t most_steps, T* workspace) {
  return Smo<T>(block, workspace).solve(goal, most_steps);
}

template <class T>
constexpr SmoTiles<T> table{solve<T>};

}  // namespace
}  // namespace svm

template <>
const svm::SmoTiles<float>& tiles_for<svm::SmoTiles<float>, ThisIsa>() {
  return svm::table<float>;
}

template <>
const svm::SmoTiles<double>& tiles_for<svm::SmoTiles<double>, ThisIsa>() {
  return svm::table<double>;
}

}  // namespace hanbetsu
