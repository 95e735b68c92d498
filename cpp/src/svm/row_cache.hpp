// Recently used rows of the kernel matrix, over the active variables.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/memory.hpp"
#include "svm/dual.hpp"
#include "svm/kernel_matrix.hpp"

namespace hanbetsu::svm {

template <class T>
class RowCache {
 public:
  /// How many rows over this many variables fit in `bytes`.
  static std::size_t capacity(std::size_t bytes, std::size_t variables);

  /// `columns` holds the points of the active variables, and must outlive the cache.
  RowCache(const KernelMatrix<T>& matrix, const DualProblem& problem, Indices active, Columns<T>& columns,
           std::size_t bytes);

  /// Whether it has had to forget a row.
  [[nodiscard]] bool crowded() const { return crowded_; }

  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] std::size_t size() const { return owners_.size(); }
  /// Whether it holds the rows of these variables, and they have this many columns.
  [[nodiscard]] bool covers(Indices variables, std::size_t columns) const;

  /// Fills a cache that has room for every active variable, at half the cost of fetching them.
  void fill(Indices active);
  /// After `fill`, the active variables' square of the matrix. Otherwise null.
  [[nodiscard]] const T* whole() const { return filled_ ? values_.data() : nullptr; }

  /// Fetches the rows of ascending variables, and writes their square of the matrix. Returns the work that
  /// took.
  double block(Indices variables, T* out, std::size_t stride);

  /// out[k] = (K changes)[active[k]], for changes whose rows it holds.
  void products(const Terms& changes, double* out) const;

 private:
  static constexpr Index none = ~Index{0};

  [[nodiscard]] const T* row(Index variable) const { return values_.data() + slot_of_[variable] * stride_; }
  std::vector<Index> free_slots(std::size_t count);
  std::size_t fetch(Indices variables);

  const KernelMatrix<T>& matrix_;
  const DualProblem& problem_;
  Columns<T>& columns_;
  std::vector<Index> position_of_;
  std::vector<Index> slot_of_;
  std::size_t stride_;
  std::size_t capacity_;
  Buffer<T> values_;
  std::vector<Index> owners_;  // Per slot in use.
  std::vector<std::size_t> last_used_;
  std::size_t clock_ = 0;
  bool crowded_ = false;
  bool filled_ = false;
};

}  // namespace hanbetsu::svm
