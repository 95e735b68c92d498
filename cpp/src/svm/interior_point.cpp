// Mehrotra's predictor-corrector method on the optimality conditions of the linear machine:
//
//   w = sum of y alpha x,    sum of y alpha = 0,    margin = y (x . w + b) = 1 + surplus - slack,
//   alpha x surplus = room x slack = mu x weight -> 0,    with room = C weight - alpha.
//
// Eliminating the rows' variables leaves normal equations in v = (w, b), with z = (x, 1):
//
//   (diag(1, ..., 1, 0) + sum of D z z') dv = sum of y (alpha + D h) z - (w, 0),
//
// where D = 1 / (surplus / alpha + slack / room) is a row's scaling and h its shortfall.
#include "svm/interior_point.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "runtime/dense.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/parallel.hpp"
#include "svm/interior_tiles.hpp"
#include "svm/vector_tiles.hpp"

namespace hanbetsu::svm {
namespace {

constexpr std::size_t block_rows = interior_block_rows;
constexpr std::size_t most_interior_steps = 300;
constexpr double usual_steps = 30;
constexpr double step_share = 0.99;  // Of the way to the boundary.

double pass_work(double row_size) { return 12 * row_size + 200; }

double matrix_work(std::span<const Row<double>> rows) {
  const double size = mean_size(rows);
  return size * size * (rows[0].features == nullptr ? 1.5 : 16);
}

// Adds D z z' for each row to the lower triangle.
void add_outer_products(std::span<const Row<double>> rows, const double* scaling, MatrixView sum) {
  const std::size_t last = sum.rows - 1;
  if (rows[0].features == nullptr) {
    const std::size_t stride = round_up(sum.rows, max_lanes<double>);
    const Scratch<double> scaled(rows.size() * stride);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double root = scaled[i * stride + last] = std::sqrt(scaling[i]);
      for (std::size_t j = 0; j < last; ++j) scaled[i * stride + j] = root * rows[i].values[j];
    }
    const ConstMatrixView block{scaled.data(), rows.size(), sum.rows, stride};
    multiply_add(sum, 1, block.transposed(), block, Part::lower);
    return;
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Row<double>& row = rows[i];
    for (std::size_t a = 0; a < row.size; ++a) {
      const double factor = scaling[i] * row.values[a];
      double* line = &sum(row.features[a], 0);
      for (std::size_t b = 0; b <= a; ++b) line[row.features[b]] += factor * row.values[b];
      sum(last, row.features[a]) += factor;
    }
    sum(last, last) += scaling[i];
  }
}

class InteriorPoint {
 public:
  InteriorPoint(const Points<double>& points, const DualProblem& problem, double c, double tolerance)
      : problem_(problem),
        c_(c),
        band_(std::min(tolerance / 4, 1e-5)),
        rows_(points.select(problem.points)),
        order_(points.n_features + 1),
        blocks_(divide_up(rows_.size(), block_rows)),
        parts_(std::min(divide_up(blocks_.size(), 4), order_ > 256 ? std::size_t{2} : std::size_t{16})),
        pass_work_(pass_work(mean_size<double>(rows_))),
        solution_(order_) {
    start();
    double largest = 0;
    for (const Row<double>& row : rows_) largest = std::max(largest, row.square);
    harmless_ = tolerance / (100 * largest);
  }

  InteriorSolution solve(std::size_t most_steps) {
    std::size_t steps = 0;
    double length = 0;
    double infeasibility = 1;  // Each step removes its share of what the start left unmet.
    for (; steps < std::min(most_steps, most_interior_steps); ++steps) {
      check_interrupt();
      const InteriorTotals now = each_block(
          20, [&](Part&, InteriorBlock& block, auto) { return tiles_.advance(block, length, band_); });
      const bool settled = now.unsettled <= std::max(harmless_, 1e-13 * now.alpha) && infeasibility < 1e-12 &&
                           now.products < band_ * now.alpha;
      length = 0;
      if (settled || now.products < 1e-18 * now.alpha) break;
      factor();
      const InteriorTotals predicted = find_direction();
      const double reach = 1 / std::max(1.0, predicted.boundary);
      const double shrinkage = 1 - reach + reach * reach * predicted.products / now.products;
      const double mu = std::pow(std::clamp(shrinkage, 0.0, 1.0), 3) * now.products / (2 * total_weight_);
      const InteriorTotals corrected = find_direction(mu);
      if (!std::isfinite(corrected.products)) break;
      length = std::min(1.0, step_share / corrected.boundary);
      infeasibility *= 1 - length;
      add_scaled(length, direction_.data(), solution_.data(), order_);
    }
    if (length > 0)
      each_block(20, [&](Part&, InteriorBlock& block, auto) { return tiles_.advance(block, length, band_); });
    return {snapped_beta(), {solution_.begin(), solution_.end() - 1}, steps};
  }

 private:
  // What one run of neighbouring blocks adds up.
  struct Part {
    InteriorTotals totals;
    Matrix matrix;
    std::vector<double> vector;
  };

  // Both classes start with the same total of alpha, well inside the bounds.
  void start() {
    const auto [positive, negative] = problem_.class_totals();
    total_weight_ = positive + negative;
    for (std::size_t i = 0; i < blocks_.size() * block_rows; ++i) {
      InteriorBlock& block = blocks_[i / block_rows];
      const std::size_t k = i % block_rows;
      block.alpha[k] = block.room[k] = block.surplus[k] = block.slack[k] = 1;
      if (i >= rows_.size()) continue;
      block.sign[k] = problem_.sign(i);
      block.weight[k] = problem_.weights[i];
      const double share =
          std::min(positive, negative) / (2 * (i < problem_.positives ? positive : negative));
      block.alpha[k] = c_ * block.weight[k] * share;
      block.room[k] = c_ * block.weight[k] * (1 - share);
      block.surplus[k] = 1 / share;
      block.slack[k] = 1 / (1 - share);
    }
  }

  template <class Body>
  InteriorTotals each_block(double work_per_row, const Body& body) {
    parallel_for(parts_.size(), work_per_row * static_cast<double>(rows_.size()), [&](std::size_t p) {
      InteriorTotals totals;
      for (std::size_t b = p * blocks_.size() / parts_.size(); b < (p + 1) * blocks_.size() / parts_.size();
           ++b) {
        if (b % 64 == 63) check_interrupt();
        const std::span<const Row<double>> rows(&rows_[b * block_rows],
                                                std::min(block_rows, rows_.size() - b * block_rows));
        add(totals, body(parts_[p], blocks_[b], rows));
      }
      parts_[p].totals = totals;
    });
    InteriorTotals totals;
    for (const Part& part : parts_) add(totals, part.totals);
    return totals;
  }

  static void add(InteriorTotals& sum, const InteriorTotals& more) {
    sum = {sum.products + more.products, std::max(sum.boundary, more.boundary),
           sum.unsettled + more.unsettled, sum.alpha + more.alpha};
  }

  void factor() {
    for (Part& part : parts_) part.matrix = Matrix(order_, order_);
    each_block(matrix_work(rows_) + pass_work_, [&](Part& part, InteriorBlock& block, auto rows) {
      add_outer_products(rows, block.scaling, part.matrix.view());
      return InteriorTotals{};
    });
    Matrix& sum = parts_[0].matrix;
    for (std::size_t p = 1; p < parts_.size(); ++p)
      add_scaled(1, parts_[p].matrix.row(0), sum.row(0), order_ * order_);
    // The ridge keeps exactly collinear features from failing the factorisation. The next step makes up for
    // it.
    for (std::size_t j = 0; j < order_; ++j) sum(j, j) = sum(j, j) * (1 + 1e-14) + (j + 1 < order_ ? 1 : 0);
    cholesky(sum.view());
  }

  // The predictor, or with `mu` the corrector.
  InteriorTotals find_direction(std::optional<double> mu = {}) {
    for (Part& part : parts_)
      part.vector.assign(order_ + max_lanes<double>, 0);  // No two share a cache line.
    each_block(pass_work_, [&](Part& part, InteriorBlock& block, auto rows) {
      std::array<double, block_rows> factors;
      if (mu) tiles_.aim(block, *mu);
      tiles_.factors(block, factors.data());
      vectors_.add_rows(rows.data(), rows.size(), factors.data(), part.vector.data());
      part.vector[order_ - 1] += std::reduce(factors.begin(), factors.end());
      return InteriorTotals{};
    });
    direction_.assign(order_, 0);
    for (const Part& part : parts_) add_scaled(1, part.vector.data(), direction_.data(), order_);
    add_scaled(-1, solution_.data(), direction_.data(), order_ - 1);
    const MatrixView column{direction_.data(), order_, 1};
    solve_lower(parts_[0].matrix.view(), column);
    solve_lower_transposed(parts_[0].matrix.view(), column);
    return each_block(pass_work_, [&](Part&, InteriorBlock& block, auto rows) {
      vectors_.project_rows(rows.data(), rows.size(), direction_.data(), block.d_margin);
      return tiles_.direct(block, direction_.back());
    });
  }

  [[nodiscard]] std::vector<double> snapped_beta() const {
    std::vector<double> beta(rows_.size());
    std::vector<std::size_t> on_margin;
    for (std::size_t i = 0; i < beta.size(); ++i) {
      const InteriorBlock& block = blocks_[i / block_rows];
      const double margin = block.margin[i % block_rows];
      const double bound = c_ * problem_.weights[i];
      const bool on = std::abs(margin - 1) <= band_;
      if (on) on_margin.push_back(i);
      beta[i] =
          problem_.sign(i) * (on ? std::min(block.alpha[i % block_rows], bound) : (margin < 1 ? bound : 0));
    }
    // Snapping upsets the sum of beta a little. Multipliers of the heavier class give it up, free ones first.
    auto excess = static_cast<double>(std::accumulate(beta.begin(), beta.end(), 0.0L));
    const auto relieve = [&](std::size_t i) {
      const double cut = excess > 0 ? std::clamp(beta[i], 0.0, excess) : std::clamp(beta[i], excess, 0.0);
      beta[i] -= cut;
      excess -= cut;
    };
    std::ranges::for_each(on_margin, relieve);
    for (std::size_t i = 0; i < beta.size() && std::abs(excess) > 1e-12 * std::abs(beta[i]); ++i) relieve(i);
    return beta;
  }

  const InteriorTiles& tiles_ = tiles<InteriorTiles>();
  const VectorTiles& vectors_ = tiles<VectorTiles>();
  const DualProblem& problem_;
  double c_;
  double band_;  // Rows whose margin is this close to 1 keep a free multiplier.
  std::vector<Row<double>> rows_;
  std::size_t order_;
  std::vector<InteriorBlock> blocks_;
  std::vector<Part> parts_;
  double pass_work_;
  double total_weight_ = 0;
  double harmless_ = 0;  // A change in the multipliers that moves no residual noticeably.
  std::vector<double> solution_;
  std::vector<double> direction_;
};

}  // namespace

InteriorSolution solve_interior(const Points<double>& points, const DualProblem& problem, double c,
                                double tolerance, std::size_t most_steps) {
  return InteriorPoint(points, problem, c, tolerance).solve(most_steps);
}

double interior_work(const Points<double>& points, const DualProblem& problem) {
  const std::vector<Row<double>> rows = points.select(problem.points);
  const auto order = static_cast<double>(points.n_features + 1);
  const double per_row = matrix_work(rows) + 5 * pass_work(mean_size<double>(rows));
  return usual_steps * (static_cast<double>(rows.size()) * per_row + order * order * (order / 2 + 100));
}

}  // namespace hanbetsu::svm
