// The decision values of every pair of classes, for new rows.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "hanbetsu/svm.hpp"
#include "runtime/lazy.hpp"
#include "runtime/range.hpp"
#include "svm/expansion.hpp"
#include "svm/pairs.hpp"
#include "svm/panel.hpp"
#include "svm/points.hpp"
#include "svm/row_map.hpp"
#include "svm/screen.hpp"

namespace hanbetsu::svm {

/// A linear model is scored by its weights alone.
class Machines {
 public:
  explicit Machines(SvmSolution solution);
  Machines(const Machines&) = delete;
  Machines& operator=(const Machines&) = delete;

  [[nodiscard]] const SvmSolution& solution() const { return solution_; }
  [[nodiscard]] const std::vector<ClassPair>& pairs() const { return pairs_; }
  [[nodiscard]] double work_per_row() const { return work_per_row_; }

  /// Packs the support vectors, which scoring would otherwise do. That is a second copy of them.
  void prepare() const;

  /// out[pair * stride + r] for row r of the range.
  void decide(const Table& table, Range range, double* out, std::size_t stride) const;

  /// The same, but exact only as far as it takes to get the same winner of the vote.
  void decide_winner(const Table& table, Range range, double* out, std::size_t stride) const;

 private:
  void start(double* out, std::size_t stride) const;
  void add_sparse_linear(std::span<const Row<double>> rows, double* out, std::size_t stride) const;
  [[nodiscard]] bool is_linear() const { return solution_.kernel == Kernel::linear; }
  [[nodiscard]] const Expansion<double>& expansion() const;
  [[nodiscard]] const Screen* screen() const;

  SvmSolution solution_;
  std::vector<ClassPair> pairs_;
  KernelShape<double> shape_;
  RowMap map_;
  Points<double> weights_;                     // Dense ones include the scale.
  std::optional<Panel<double>> weight_panel_;  // For sparse ones.
  Lazy<Expansion<double>> expansion_;
  double work_per_row_ = 0;
  // The first thread to score a batch makes the screen. The others go without until it is there.
  mutable std::atomic_flag screen_claimed_;
  mutable std::unique_ptr<const Screen> screen_;
  mutable std::atomic<const Screen*> ready_screen_ = nullptr;
};

}  // namespace hanbetsu::svm
