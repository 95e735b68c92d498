// One solver's way to its kernel matrix, in either precision: computed afresh, or through a row cache where
// that is cheaper. It holds the solver's share of the memory budget, and counts the work done.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <tuple>
#include <vector>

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

  /// The square of the matrix for these ascending variables, with rows padded to max_lanes<T>. It is written
  /// to `room`, unless the cache holds just that.
  template <class T>
  const T* block(Indices variables, T* room);

  /// Subtracts K changes from the residuals of `variables`, which are ascending.
  template <class T>
  void subtract(const Terms& changes, Indices variables, Dual& dual);

  /// Takes note of a round's changed variables, to learn how often rows are needed again.
  void record(Indices moved);

  /// Whether computing the active variables' whole matrix now should cost less than going on without.
  /// `share_inside` estimates the share of them that will be support vectors, and is asked at most once.
  template <class T>
  bool whole_matrix_pays(std::size_t active, const std::function<double()>& share_inside);
  template <class T>
  void compute_whole_matrix(Indices active);
  template <class T>
  [[nodiscard]] bool holds_whole_matrix() const {
    const auto& rows = std::get<Kept<T>>(kept_).cache;
    return rows && rows->whole() != nullptr;
  }

  /// Whether a cache has kept every row that it was asked for.
  [[nodiscard]] bool has_room() const;
  /// Must be called when the active variables change.
  void drop_caches();
  /// Takes the share of the budget for the caller's own use, until the next `prepare`.
  void lend_memory();

 private:
  // What is kept while the active variables stay the same.
  template <class T>
  struct Kept {
    std::optional<Columns<T>> columns;
    std::optional<RowCache<T>> cache;
  };

  template <class T>
  [[nodiscard]] const KernelMatrix<T>& matrix() const;
  template <class T>
  std::optional<RowCache<T>>& cache() {
    return std::get<Kept<T>>(kept_).cache;
  }
  template <class T>
  std::optional<Columns<T>>& columns() {
    return std::get<Kept<T>>(kept_).columns;
  }
  template <class T>
  [[nodiscard]] bool cache_pays(std::size_t active) const;
  template <class T>
  void open_cache(Indices active, bool keep_columns);

  const Kernels& kernels_;
  const DualProblem& problem_;
  MemoryBudget& memory_;
  std::size_t share_;  // In bytes.
  std::optional<MemoryBudget::Reservation> reservation_;
  std::tuple<Kept<float>, Kept<double>> kept_;
  std::vector<std::uint8_t> has_moved_;
  double repeated_share_ = 0;  // Of the last round's changed variables.
  double work_ = 0;
  double work_at_drop_ = 0;
  bool share_asked_ = false;
};

}  // namespace hanbetsu::svm
