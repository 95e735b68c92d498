#include "svm/kernel_access.hpp"

#include <algorithm>
#include <utility>

#include "svm/working_set.hpp"

namespace hanbetsu::svm {
namespace {

// Kernel values that take this many operations are cheaper to read back from memory than to compute again.
constexpr double cached_value_work = 64;
// At a low C most rows are needed once, and storing them is wasted. So unless values are this dear, the cache
// waits until repeated rows cost a round this much per value.
constexpr double dear_value_work = 130;
constexpr double repeated_value_work = 22;
// Packed points up to this size count among the solver's bytes per row, and need no share of the budget.
constexpr std::size_t free_packed_bytes = 256;
// A matrix up to this size stays in the processor's cache. It is bought once renting has cost this share of
// the price.
constexpr double near_matrix_bytes = 8 << 20;
constexpr double rent_share = 0.4;
// Storing and mirroring a value there; what main memory adds to that; and storing one in a row of the cache.
constexpr double stored_value_work = 6;
constexpr double far_value_work = 40;
constexpr double row_value_work = 25;
// Once one row in this many is cached, the rows inside the margin foretell the support vectors, and this
// share of them stays.
constexpr std::size_t foretelling_rows = 8;
constexpr double staying_share = 0.8;

// The most that the cache, or a Newton block and its factor, could use.
std::size_t memory_share(const MemoryBudget& memory, std::size_t variables) {
  const double padded = static_cast<double>(variables) + 32;
  return static_cast<std::size_t>(std::min(static_cast<double>(memory.share()), 16 * padded * padded));
}

}  // namespace

KernelAccess::KernelAccess(const Kernels& kernels, const DualProblem& problem, MemoryBudget& memory)
    : kernels_(kernels),
      problem_(problem),
      memory_(memory),
      share_(memory_share(memory, problem.size())),
      has_moved_(problem.size()) {}

template <class T>
const KernelMatrix<T>& KernelAccess::matrix() const {
  if constexpr (sizeof(T) == sizeof(float)) {
    return *kernels_.fast;
  } else {
    return *kernels_.exact;
  }
}

template <class T>
void KernelAccess::open_cache(Indices active, bool keep_columns) {
  lend_memory();
  const std::size_t packed = keep_columns ? matrix<T>().packed_bytes() * active.size() : 0;
  columns<T>() = {problem_.points_of(active), keep_columns};
  cache<T>().emplace(matrix<T>(), problem_, active, *columns<T>(), share_ - packed);
}

template <class T>
bool KernelAccess::cache_pays(std::size_t active) const {
  const std::size_t size = WorkingSet::usual_size(active);
  const double value_work = matrix<T>().products_work(active, size) / static_cast<double>(active * size);
  return value_work >= dear_value_work ||
         (value_work >= cached_value_work && repeated_share_ * value_work >= repeated_value_work);
}

template <class T>
std::size_t KernelAccess::prepare(Indices active) {
  const auto serves = [&](std::size_t bytes) {
    return RowCache<T>::capacity(bytes, active.size()) > WorkingSet::usual_size(active.size());
  };
  if (!cache<T>() && cache_pays<T>(active.size()) && serves(share_)) {
    const std::size_t packed = matrix<T>().packed_bytes() * active.size();
    open_cache<T>(active, 2 * packed <= share_ && serves(share_ - packed));
  } else if (!columns<T>()) {
    columns<T>() = {problem_.points_of(active), matrix<T>().packed_bytes() <= free_packed_bytes};
  }
  return cache<T>() ? cache<T>()->capacity() : active.size();
}

void KernelAccess::record(Indices moved) {
  double repeated = 0;
  for (const Index i : moved) repeated += std::exchange(has_moved_[i], 1);
  if (!moved.empty()) repeated_share_ = repeated / static_cast<double>(moved.size());
}

template <class T>
const T* KernelAccess::block(Indices variables, T* room) {
  const std::size_t stride = round_up(variables.size(), max_lanes<T>);
  if (holds_whole_matrix<T>() && variables.size() == cache<T>()->size()) return cache<T>()->whole();
  if (cache<T>() && variables.size() <= cache<T>()->capacity()) {
    work_ += cache<T>()->block(variables, room, stride);
  } else {
    matrix<T>().square(problem_.points_of(variables), room, stride);
    work_ += matrix<T>().value_work() * static_cast<double>(variables.size() * variables.size());
  }
  return room;
}

template <class T>
void KernelAccess::subtract(const Terms& changes, Indices variables, Dual& dual) {
  if (changes.variables.empty() || variables.empty()) return;
  const Scratch<double> products(variables.size());
  if (cache<T>() && cache<T>()->covers(changes.variables, variables.size())) {
    cache<T>()->products(changes, products.data());
  } else {
    const bool active = columns<T>() && columns<T>()->points.size() == variables.size();
    Columns<T> others{active ? std::vector<Index>{} : problem_.points_of(variables)};
    matrix<T>().products(problem_.points_of(changes.variables), changes.values.data(),
                         active ? *columns<T>() : others, products.data());
    work_ += matrix<T>().products_work(variables.size(), changes.variables.size());
  }
  for (std::size_t k = 0; k < variables.size(); ++k) dual.residual(variables[k]) -= products[k];
}

// A matrix that stays in the processor's cache is bought once renting its values has cost a good part of the
// price. A larger one pays only if values are dear and most rows will be needed, as symmetry halves it.
template <class T>
bool KernelAccess::whole_matrix_pays(std::size_t active, const std::function<double()>& share_inside) {
  if (holds_whole_matrix<T>() || RowCache<T>::capacity(share_, active) < active) return false;
  const auto cells = static_cast<double>(active * active);
  const double price = cells * (matrix<T>().value_work() / 2 + stored_value_work);
  if (!cache<T>() && cells * sizeof(T) <= near_matrix_bytes) {
    const std::size_t size = std::min(active, WorkingSet::usual_size(active));
    const double next_round = matrix<T>().products_work(active, size) +
                              matrix<T>().value_work() * static_cast<double>(size * size) / 2;
    if (work_ - work_at_drop_ + next_round >= rent_share * price) return true;
  }
  if (!cache<T>() || foretelling_rows * cache<T>()->size() < active || std::exchange(share_asked_, true))
    return false;
  return share_inside() * (matrix<T>().value_work() + row_value_work) * cells * staying_share >
         price + far_value_work * cells;
}

template <class T>
void KernelAccess::compute_whole_matrix(Indices active) {
  if (!cache<T>() || cache<T>()->capacity() < active.size()) open_cache<T>(active, false);
  cache<T>()->fill(active);
  work_ += matrix<T>().value_work() * static_cast<double>(active.size() * active.size()) / 2;
}

bool KernelAccess::has_room() const {
  return std::apply([](const auto&... kept) { return ((kept.cache && !kept.cache->crowded()) || ...); },
                    kept_);
}

void KernelAccess::drop_caches() {
  std::apply([](auto&... kept) { ((kept.cache.reset(), kept.columns.reset()), ...); }, kept_);
  work_at_drop_ = work_;
}

void KernelAccess::lend_memory() {
  drop_caches();
  if (!reservation_) reservation_.emplace(memory_, share_);
}

template std::size_t KernelAccess::prepare<float>(Indices);
template std::size_t KernelAccess::prepare<double>(Indices);
template const float* KernelAccess::block(Indices, float*);
template const double* KernelAccess::block(Indices, double*);
template bool KernelAccess::whole_matrix_pays<float>(std::size_t, const std::function<double()>&);
template bool KernelAccess::whole_matrix_pays<double>(std::size_t, const std::function<double()>&);
template void KernelAccess::compute_whole_matrix<float>(Indices);
template void KernelAccess::compute_whole_matrix<double>(Indices);
template void KernelAccess::subtract<float>(const Terms&, Indices, Dual&);
template void KernelAccess::subtract<double>(const Terms&, Indices, Dual&);

}  // namespace hanbetsu::svm
