// The decision values of every pair of classes, for new rows.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hanbetsu/svm.hpp"
#include "runtime/memory.hpp"
#include "runtime/range.hpp"
#include "svm/pairs.hpp"
#include "svm/panel.hpp"
#include "svm/points.hpp"
#include "svm/row_map.hpp"

namespace hanbetsu::svm {

/// Each support vector's kernel value is computed once and serves all the pairs that its class is in.
/// A linear model is scored by its weights alone.
class Machines {
 public:
  explicit Machines(SvmSolution solution);
  Machines(const Machines&) = delete;
  Machines& operator=(const Machines&) = delete;

  [[nodiscard]] const SvmSolution& solution() const { return solution_; }
  [[nodiscard]] const std::vector<ClassPair>& pairs() const { return pairs_; }
  [[nodiscard]] double work_per_row() const { return work_per_row_; }

  /// out[pair * stride + r] for row r of the range.
  void decide(const Table& table, Range range, double* out, std::size_t stride) const;

 private:
  // Support vectors that share their pairs: all of them for two classes, otherwise one class's.
  struct Group {
    Range vectors;
    Buffer<double>
        coefficients;  // Two classes: one per vector. More: strips whose "features" are the vectors.
  };

  void make_groups();
  void make_panels();
  void decide_linear(std::span<const Row<double>> rows, double* out, std::size_t stride) const;
  void add_class(std::size_t own, Tile<double> values, std::size_t first, Tile<double> sums) const;
  void class_sums(std::size_t own, std::span<const Row<double>> rows, Tile<double> sums) const;
  void decide_by_classes(std::span<const Row<double>> rows, double* out, std::size_t stride) const;

  SvmSolution solution_;
  std::vector<ClassPair> pairs_;
  KernelShape<double> shape_;
  RowMap map_;
  std::vector<Group> groups_;
  std::vector<Points<double>> sparse_points_;  // Panels refer to them.
  std::vector<Panel<double>> panels_;          // One per group; for a linear model, one of the weights.
  double work_per_row_ = 0;
};

}  // namespace hanbetsu::svm
