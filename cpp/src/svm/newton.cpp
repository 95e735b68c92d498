// The variables of a basis B move together, straight towards the minimum over B:
//
//   K_BB d = r_B - b 1,   1'd = 0.
//
// One that meets its bound leaves B; at the minimum, the worst violator outside B joins. The system is solved
// with U'U = K_BB + rho 11' + a ridge at rounding level, which is positive definite even where K_BB is
// singular: d then points along the flat direction, and an exact line search carries it to a bound.
#include "svm/newton.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "runtime/dense.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/memory.hpp"
#include "runtime/range.hpp"
#include "svm/kernel_tiles.hpp"
#include "svm/vector_tiles.hpp"

namespace hanbetsu::svm {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double ridge = 16 * std::numeric_limits<double>::epsilon();
// A variable joins the first basis only if this share of its diagonal is independent of the others.
constexpr double clearly_independent = 1e-11;

// U, updated as variables join and leave, and U'^-1 1.
class BasisFactor {
 public:
  explicit BasisFactor(std::size_t capacity)
      : stride_(round_up(capacity, 16) + 8), upper_(capacity * stride_) {}

  // Starts from the matrix whose lower triangle is entry(i, j), and returns the positions that were
  // independent.
  template <class Entry>
  std::vector<std::size_t> start(std::size_t size, const Entry& entry) {
    std::vector<double> floors(size);
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < size; ++j) row(i)[j] = j <= i ? entry(i, j) : 0;
      floors[i] = clearly_independent * std::abs(row(i)[i]);
    }
    cholesky({upper_.data(), size, size, stride_}, floors);
    std::vector<std::size_t> kept;
    for (std::size_t i = 0; i < size; ++i) {
      if (std::isfinite(row(i)[i])) kept.push_back(i);
    }
    for (std::size_t i = 0; i < kept.size(); ++i) {
      for (std::size_t j = 0; j <= i; ++j) row(j)[i] = row(kept[i])[kept[j]];
    }
    ones_.assign(kept.size(), 1);
    solve_transposed(ones_.data());
    return kept;
  }

  // `column` holds the matrix's new column, diagonal last. Returns false, unchanged, if it is indefinite.
  bool append(std::vector<double>& column) {
    constexpr double beyond_rounding = 1e-3;
    const std::size_t size = ones_.size();
    const double diagonal = column[size];
    solve_transposed(column.data());
    const double pivot = diagonal - dot(column.data(), column.data(), size);
    if (!(diagonal > 0 && pivot > -beyond_rounding * diagonal)) return false;
    column[size] = std::sqrt(std::max(pivot, 0.0) + ridge * diagonal);
    for (std::size_t i = 0; i <= size; ++i) row(i)[size] = column[i];
    ones_.push_back((1 - dot(column.data(), ones_.data(), size)) / column[size]);
    return true;
  }

  void remove(std::size_t position) {
    const std::size_t size = ones_.size();
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t from = std::max(i, position + 1);
      std::copy(row(i) + from, row(i) + size, row(i) + from - 1);
    }
    for (std::size_t i = position; i + 1 < size; ++i) {
      const double length = std::hypot(row(i)[i], row(i + 1)[i]);
      const double cosine = row(i)[i] / length;
      const double sine = row(i + 1)[i] / length;
      vectors_.rotate(cosine, sine, row(i) + i, row(i + 1) + i, size - 1 - i);
      vectors_.rotate(cosine, sine, &ones_[i], &ones_[i + 1], 1);
    }
    ones_.pop_back();
  }

  // Turns residuals into the Newton direction, whose entries sum to zero.
  void solve(double* x) {
    const std::size_t size = ones_.size();
    solve_transposed(x);
    const double along = dot(ones_.data(), x, size) / dot(ones_.data(), ones_.data(), size);
    add_scaled(-along, ones_.data(), x, size);
    for (std::size_t i = size; i-- > 0;)
      x[i] = (x[i] - dot(row(i) + i + 1, x + i + 1, size - 1 - i)) / row(i)[i];
    const double mean = std::accumulate(x, x + size, 0.0) / static_cast<double>(size);
    for (std::size_t i = 0; i < size; ++i) x[i] -= mean;
  }

 private:
  double* row(std::size_t i) { return upper_.data() + i * stride_; }

  void solve_transposed(double* x) {
    const std::size_t size = ones_.size();
    for (std::size_t i = 0; i < size; ++i) {
      x[i] /= row(i)[i];
      add_scaled(-x[i], row(i) + i + 1, x + i + 1, size - 1 - i);
    }
  }

  const VectorTiles& vectors_ = tiles<VectorTiles>();
  std::size_t stride_;  // Never a power of two, which would put a column in one cache set.
  Buffer<double> upper_;
  std::vector<double> ones_;
};

class ActiveSet {
 public:
  explicit ActiveSet(const Block<double>& block)
      : block_(block),
        factor_(block.size),
        outside_(block.size, 1),
        column_(block.size + 1),
        change_(block.stride) {
    for (std::size_t k = 0; k < block.size; ++k) column_[k] = std::abs(row(k)[k]);
    const auto middle = column_.begin() + static_cast<std::ptrdiff_t>(block.size / 2);
    std::nth_element(column_.begin(), middle, column_.end() - 1);
    rho_ = *middle > 0 ? *middle : std::max(*std::ranges::max_element(column_), 1e-300);
  }

  NewtonResult solve(double goal, std::size_t most_steps) {
    start_basis();
    constexpr int most_idle_steps = 8;  // Steps in a row that neither gain nor shrink the basis.
    bool at_minimum = basis_.size() < 2;
    for (int idle = 0; result_.steps < most_steps && idle < most_idle_steps;) {
      if (at_minimum && !admit_violator(goal)) break;
      const double before = result_.gain;
      const std::size_t size_before = basis_.size();
      at_minimum = basis_.size() < 2 || step() || basis_.size() < 2;
      const bool shrank = basis_.size() < size_before;
      if (result_.gain > before) {
        idle = 0;
      } else if (at_minimum || !shrank) {
        ++idle;
      }
    }
    return result_;
  }

 private:
  [[nodiscard]] const double* row(std::size_t k) const { return block_.kernel + k * block_.stride; }
  [[nodiscard]] bool can_rise(std::size_t k) const { return block_.beta[k] < block_.upper[k]; }
  [[nodiscard]] bool can_fall(std::size_t k) const { return block_.beta[k] > block_.lower[k]; }

  [[nodiscard]] double basis_level() const {
    double sum = 0;
    for (const std::size_t k : basis_) sum += block_.residual[k];
    return sum / static_cast<double>(basis_.size());
  }

  void enlist(std::size_t k) {
    basis_.push_back(k);
    rows_.push_back(row(k));
    outside_[k] = 0;
  }

  void start_basis() {
    std::vector<std::size_t> free;
    for (std::size_t k = 0; k < block_.size; ++k) {
      if (can_rise(k) && can_fall(k)) free.push_back(k);
    }
    const auto entry = [&](std::size_t i, std::size_t j) { return row(free[i])[free[j]] + rho_; };
    for (const std::size_t position : factor_.start(free.size(), entry)) enlist(free[position]);
    result_.work += std::pow(static_cast<double>(free.size()), 3) / 2;
  }

  bool join(std::size_t k) {
    for (std::size_t i = 0; i < basis_.size(); ++i) column_[i] = row(k)[basis_[i]] + rho_;
    column_[basis_.size()] = row(k)[k] + rho_;
    if (!factor_.append(column_)) return false;
    enlist(k);
    return true;
  }

  void leave(std::size_t position) {
    factor_.remove(position);
    outside_[basis_[position]] = 1;
    basis_.erase(basis_.begin() + static_cast<std::ptrdiff_t>(position));
    rows_.erase(rows_.begin() + static_cast<std::ptrdiff_t>(position));
  }

  // Returns false if the goal is met, or the kernel proves indefinite. If the worst violator is already in
  // the basis, nothing joins and the next step refines the last.
  bool admit_violator(double goal) {
    std::size_t highest = 0;
    std::size_t lowest = 0;
    double top = -infinity;
    double bottom = infinity;
    for (std::size_t k = 0; k < block_.size; ++k) {
      if (can_rise(k) && block_.residual[k] > top) top = block_.residual[highest = k];
      if (can_fall(k) && block_.residual[k] < bottom) bottom = block_.residual[lowest = k];
    }
    if (!(top - bottom > goal)) return false;
    const double level = basis_.empty() ? bottom : basis_level();
    const std::size_t worst = top - level >= level - bottom ? highest : lowest;
    return outside_[worst] == 0 || join(worst);
  }

  // Returns whether the step reached the minimum along its direction, rather than a bound.
  bool step() {
    check_interrupt();
    const std::size_t size = basis_.size();
    ++result_.steps;
    result_.work += newton_step_work(block_.size, size);
    const double level = basis_level();
    double* direction = column_.data();
    for (std::size_t i = 0; i < size; ++i) direction[i] = block_.residual[basis_[i]] - level;
    factor_.solve(direction);
    tiles<KernelTiles<double>>().combine(rows_.data(), direction, size, 0, block_.size, change_.data());

    double slope = 0;
    double curvature = 0;
    double room = infinity;
    std::size_t blocking = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t k = basis_[i];
      slope += direction[i] * (block_.residual[k] - level);
      curvature += direction[i] * (change_[k] - change_[basis_[0]]);
      const double reach = (bound_ahead(k, direction[i]) - block_.beta[k]) / direction[i];
      if (direction[i] != 0 && reach < room) {
        room = reach;
        blocking = i;
      }
    }
    if (!(slope > 0 && std::isfinite(curvature) && std::isfinite(room))) return true;

    const bool reached = slope < curvature * room;
    const double length = reached ? slope / curvature : room;
    result_.gain += length * (slope - length * curvature / 2);
    add_scaled(-length, change_.data(), block_.residual, block_.size);
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t k = basis_[i];
      block_.beta[k] = std::clamp(block_.beta[k] + length * direction[i], block_.lower[k], block_.upper[k]);
    }
    if (reached) return true;
    block_.beta[basis_[blocking]] = bound_ahead(basis_[blocking], direction[blocking]);
    leave(blocking);
    return false;
  }

  [[nodiscard]] double bound_ahead(std::size_t k, double direction) const {
    return direction > 0 ? block_.upper[k] : block_.lower[k];
  }

  Block<double> block_;
  BasisFactor factor_;
  double rho_ = 0;
  std::vector<std::size_t> basis_;
  std::vector<const double*> rows_;  // Of the kernel, for the basis.
  std::vector<char> outside_;
  std::vector<double> column_;
  std::vector<double> change_;
  NewtonResult result_;
};

}  // namespace

double newton_step_work(std::size_t size, std::size_t basis) {
  constexpr double per_value = 6;  // Each is loaded to be used once.
  const auto moving = static_cast<double>(basis);
  return per_value * moving * (static_cast<double>(size) + 1.5 * moving + 200) +
         60 * static_cast<double>(size);
}

NewtonResult solve_by_newton(const Block<double>& block, double goal, std::size_t most_steps) {
  return ActiveSet(block).solve(goal, most_steps);
}

}  // namespace hanbetsu::svm
