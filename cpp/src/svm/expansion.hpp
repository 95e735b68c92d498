// The sums over the support vectors, for every pair of classes, in one precision.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "hanbetsu/svm.hpp"
#include "runtime/memory.hpp"
#include "runtime/range.hpp"
#include "svm/panel.hpp"
#include "svm/points.hpp"
#include "svm/row_map.hpp"

namespace hanbetsu::svm {

/// Each support vector's kernel value is computed once and serves all the pairs that its class is in.
template <class T>
class Expansion {
 public:
  /// Told of each run of support vectors as the map gives them, and of the first one's number. Any thread
  /// calls it.
  using Observer = std::function<void(std::span<const Row<double>>, std::size_t)>;

  /// The solution must outlive it. In float32, it works on points times `factor`.
  Expansion(const SvmSolution& solution, const RowMap& map, KernelShape<T> shape, double factor = 1,
            const Observer& observer = {});

  /// The most additions in T that a term goes through.
  [[nodiscard]] double longest_sum() const;

  /// Adds row r's sum for each pair to out[pair * stride + r]. `sizes` may be null; otherwise it gets the
  /// same with the sum over each class taken positive.
  void add(std::span<const Row<T>> rows, double* out, double* sizes, std::size_t stride) const;

 private:
  // One class's support vectors.
  struct Group {
    Range vectors;
    // With few classes, a padded line for each other class. With many, strips whose "features" are the
    // vectors.
    Buffer<T> coefficients;
  };

  [[nodiscard]] std::size_t others() const { return solution_.support_counts.size() - 1; }
  [[nodiscard]] bool has_lines() const;
  [[nodiscard]] Group make_group(Range vectors) const;
  void make_panel(const Table& table, std::size_t first, const RowMap& map, double factor,
                  const Observer& observer);
  void add_tile(const Group& group, Tile<T> values, std::size_t first, Tile<T> sums) const;
  void class_sums(std::size_t own, std::span<const Row<T>> rows, Tile<T> sums) const;

  const SvmSolution& solution_;
  KernelShape<T> shape_;
  std::vector<Group> groups_;
  std::vector<Points<double>> sparse_points_;  // Panels refer to them.
  std::vector<Panel<T>> panels_;
};

}  // namespace hanbetsu::svm
