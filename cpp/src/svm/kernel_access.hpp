// One solver's way to its kernel matrix, in either precision: computed afresh, or through a row cache where
// that is cheaper. It holds the solver's share of the memory budget, and counts the work done.
#pragma once

#include <cstddef>
#include <optional>
#include <tuple>

#include "svm/dual.hpp"
#include "svm/kernel_matrix.hpp"
#include "svm/memory_budget.hpp"
#include "svm/row_cache.hpp"

namespace hanbetsu::svm {

class KernelAccess {
 public:
  KernelAccess(const Kernels& kernels, const DualProblem& problem, MemoryBudget& memory);

  /// Floating-point operations so far.
  [[nodiscard]] double work() const { return work_; }

  /// Opens a cache over the active variables if that pays, and returns the largest block that may follow.
  template <class T>
  std::size_t prepare(Indices active);

  /// The square of the matrix for these variables, with rows padded to max_lanes<T>.
  template <class T>
  void block(Indices variables, T* out);

  /// Subtracts K changes from the residuals of `variables`, which are ascending.
  template <class T>
  void subtract(const Terms& changes, Indices variables, Dual& dual);

  /// Whether the float64 matrix is dear enough to be worth computing whole, and fits.
  [[nodiscard]] bool whole_matrix_suits() const;
  void compute_whole_matrix();
  [[nodiscard]] bool holds_whole_matrix() const;

  /// Whether a cache has kept every row that it was asked for.
  [[nodiscard]] bool has_room() const;
  /// Must be called when the active variables change.
  void drop_caches();
  /// Takes the share of the budget for the caller's own use, until the next `prepare`.
  void lend_memory();

 private:
  template <class T>
  [[nodiscard]] const KernelMatrix<T>& matrix() const;
  template <class T>
  std::optional<RowCache<T>>& cache() {
    return std::get<std::optional<RowCache<T>>>(caches_);
  }

  const Kernels& kernels_;
  const DualProblem& problem_;
  MemoryBudget& memory_;
  std::size_t share_;  // In bytes.
  std::optional<MemoryBudget::Reservation> reservation_;
  std::tuple<std::optional<RowCache<float>>, std::optional<RowCache<double>>> caches_;
  double work_ = 0;
};

}  // namespace hanbetsu::svm
