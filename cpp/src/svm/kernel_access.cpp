#include "svm/kernel_access.hpp"

#include <algorithm>

#include "svm/working_set.hpp"

namespace hanbetsu::svm {
namespace {

// Kernel values that take this many operations are cheaper to read back from memory than to compute again.
constexpr double cached_value_work = 64;
// From this many, the whole matrix may be cheaper than float32 rows and a check in float64.
constexpr double whole_matrix_value_work = 200;

template <class T>
bool worth_caching(const KernelMatrix<T>& matrix, std::size_t active) {
  const std::size_t size = WorkingSet::usual_size(active);
  return matrix.products_work(active, size) >= cached_value_work * static_cast<double>(active * size);
}

// The most that the cache, or a Newton block and its factor, could use.
std::size_t memory_share(const MemoryBudget& memory, std::size_t variables) {
  const double padded = static_cast<double>(variables) + 32;
  return static_cast<std::size_t>(std::min(static_cast<double>(memory.share()), 16 * padded * padded));
}

}  // namespace

KernelAccess::KernelAccess(const Kernels& kernels, const DualProblem& problem, MemoryBudget& memory)
    : kernels_(kernels), problem_(problem), memory_(memory), share_(memory_share(memory, problem.size())) {}

template <class T>
const KernelMatrix<T>& KernelAccess::matrix() const {
  if constexpr (sizeof(T) == sizeof(float)) {
    return *kernels_.fast;
  } else {
    return *kernels_.exact;
  }
}

template <class T>
std::size_t KernelAccess::prepare(Indices active) {
  const std::size_t capacity = RowCache<T>::capacity(share_, active.size());
  if (!cache<T>() && worth_caching(matrix<T>(), active.size()) &&
      capacity > WorkingSet::usual_size(active.size())) {
    lend_memory();
    cache<T>().emplace(matrix<T>(), problem_, active, share_);
  }
  return cache<T>() ? capacity : active.size();
}

template <class T>
void KernelAccess::block(Indices variables, T* out) {
  const std::size_t stride = round_up(variables.size(), max_lanes<T>);
  if (cache<T>() && variables.size() <= cache<T>()->capacity()) {
    work_ += cache<T>()->block(variables, out, stride);
    return;
  }
  matrix<T>().square(problem_.points_of(variables), out, stride);
  work_ += matrix<T>().value_work() * static_cast<double>(variables.size() * variables.size());
}

template <class T>
void KernelAccess::subtract(const Terms& changes, Indices variables, Dual& dual) {
  if (changes.variables.empty() || variables.empty()) return;
  const Scratch<double> products(variables.size());
  if (cache<T>() && cache<T>()->covers(changes.variables, variables.size())) {
    cache<T>()->products(changes, products.data());
  } else {
    matrix<T>().products(problem_.points_of(variables), problem_.points_of(changes.variables),
                         changes.values.data(), products.data());
    work_ += matrix<T>().products_work(variables.size(), changes.variables.size());
  }
  for (std::size_t k = 0; k < variables.size(); ++k) dual.residual(variables[k]) -= products[k];
}

bool KernelAccess::whole_matrix_suits() const {
  const std::size_t size = problem_.size();
  return kernels_.exact->value_work() >= whole_matrix_value_work && worth_caching(*kernels_.exact, size) &&
         RowCache<double>::capacity(share_, size) == size;
}

void KernelAccess::compute_whole_matrix() {
  const std::vector<Index> all = all_indices(problem_.size());
  lend_memory();
  cache<double>().emplace(*kernels_.exact, problem_, all, share_).fill(all);
  work_ += kernels_.exact->value_work() * static_cast<double>(all.size() * all.size()) / 2;
}

bool KernelAccess::holds_whole_matrix() const {
  const auto& rows = std::get<std::optional<RowCache<double>>>(caches_);
  return rows && rows->size() == problem_.size();
}

bool KernelAccess::has_room() const {
  return std::apply([](const auto&... rows) { return ((rows && !rows->crowded()) || ...); }, caches_);
}

void KernelAccess::drop_caches() {
  cache<float>().reset();
  cache<double>().reset();
}

void KernelAccess::lend_memory() {
  drop_caches();
  if (!reservation_) reservation_.emplace(memory_, share_);
}

template std::size_t KernelAccess::prepare<float>(Indices);
template std::size_t KernelAccess::prepare<double>(Indices);
template void KernelAccess::block(Indices, float*);
template void KernelAccess::block(Indices, double*);
template void KernelAccess::subtract<float>(const Terms&, Indices, Dual&);
template void KernelAccess::subtract<double>(const Terms&, Indices, Dual&);

}  // namespace hanbetsu::svm
