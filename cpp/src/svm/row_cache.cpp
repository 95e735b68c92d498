#include "svm/row_cache.hpp"

#include <algorithm>

#include "runtime/dispatch.hpp"
#include "runtime/parallel.hpp"

namespace hanbetsu::svm {
namespace {

// Reading a cached value in order, and out of order, in floating-point operations' time.
constexpr double stream_work = 8;
constexpr double gather_work = 32;

}  // namespace

template <class T>
std::size_t RowCache<T>::capacity(std::size_t bytes, std::size_t variables) {
  return std::min(variables, bytes / (round_up(variables, max_lanes<T>) * sizeof(T)));
}

template <class T>
RowCache<T>::RowCache(const KernelMatrix<T>& matrix, const DualProblem& problem, Indices active,
                      Columns<T>& columns, std::size_t bytes)
    : matrix_(matrix),
      problem_(problem),
      columns_(columns),
      position_of_(problem.size(), none),
      slot_of_(problem.size(), none),
      stride_(round_up(active.size(), max_lanes<T>)),
      capacity_(capacity(bytes, active.size())),
      values_(capacity_ * stride_) {
  for (Index k = 0; k < active.size(); ++k) position_of_[active[k]] = k;
}

template <class T>
bool RowCache<T>::covers(Indices variables, std::size_t columns) const {
  return columns == columns_.points.size() &&
         std::ranges::none_of(variables, [&](Index i) { return slot_of_[i] == none; });
}

template <class T>
void RowCache<T>::fill(Indices active) {
  columns_.panels.clear();
  touch_pages(std::as_writable_bytes(std::span(values_).subspan(size() * stride_)));
  matrix_.square(columns_.points, values_.data(), stride_);
  filled_ = true;
  slot_of_ = position_of_;
  owners_.assign(active.begin(), active.end());
  last_used_.resize(active.size());
}

template <class T>
std::vector<Index> RowCache<T>::free_slots(std::size_t count) {
  const std::size_t fresh = std::min(count, capacity_ - owners_.size());
  const auto used = static_cast<Index>(owners_.size());
  std::vector<Index> slots;
  if (fresh < count) {
    crowded_ = true;
    slots = all_indices(used);
    const auto cut = slots.begin() + static_cast<std::ptrdiff_t>(count - fresh);
    std::ranges::nth_element(slots, cut - 1, {}, [&](Index slot) { return last_used_[slot]; });
    slots.erase(cut, slots.end());
    for (const Index slot : slots) slot_of_[owners_[slot]] = none;
  }
  for (Index k = 0; k < fresh; ++k) slots.push_back(used + k);
  owners_.resize(used + fresh);
  last_used_.resize(used + fresh);
  return slots;
}

// Returns how many rows it had to compute.
template <class T>
std::size_t RowCache<T>::fetch(Indices variables) {
  ++clock_;
  std::vector<Index> missing;
  for (const Index variable : variables) {
    if (slot_of_[variable] == none) {
      missing.push_back(variable);
    } else {
      last_used_[slot_of_[variable]] = clock_;
    }
  }
  if (missing.empty()) return 0;
  std::vector<T*> targets;
  for (const Index slot : free_slots(missing.size())) {
    owners_[slot] = missing[targets.size()];
    slot_of_[owners_[slot]] = slot;
    last_used_[slot] = clock_;
    targets.push_back(values_.data() + slot * stride_);
  }
  matrix_.values(problem_.points_of(missing), columns_, targets.data());
  return missing.size();
}

// Gathering waits on memory, so only the strips on and above the diagonal are gathered, and then mirrored.
template <class T>
double RowCache<T>::block(Indices variables, T* out, std::size_t stride) {
  const auto computed = static_cast<double>(fetch(variables));
  std::vector<Index> positions(variables.size());
  std::ranges::transform(variables, positions.begin(), [&](Index i) { return position_of_[i]; });
  const auto size = static_cast<double>(variables.size());
  parallel_blocks(variables.size(), max_lanes<T>, gather_work * size, [&](Range rows) {
    for (std::size_t r = rows.begin; r < rows.end; ++r) {
      const T* const from = row(variables[r]);
      T* const to = out + r * stride;
      for (std::size_t c = rows.begin; c < positions.size(); ++c) to[c] = from[positions[c]];
      std::fill(to + positions.size(), to + stride, T{0});
    }
    tiles<KernelTiles<T>>().mirror(out, stride, rows, {rows.end, variables.size()});
  });
  return gather_work * size * size +
         static_cast<double>(stride_) * (stream_work * size + matrix_.value_work() * computed);
}

template <class T>
void RowCache<T>::products(const Terms& changes, double* out) const {
  constexpr std::size_t block = 1024;  // Its sums stay in L1.
  std::vector<const T*> rows;
  rows.reserve(changes.variables.size());
  for (const Index variable : changes.variables) rows.push_back(row(variable));
  const std::vector<T> weights(changes.values.begin(), changes.values.end());
  parallel_blocks(columns_.points.size(), block, stream_work * static_cast<double>(rows.size()),
                  [&](Range columns) {
                    const Scratch<double> sums(block);
                    tiles<KernelTiles<T>>().combine(rows.data(), weights.data(), rows.size(), columns.begin,
                                                    columns.size(), sums.data());
                    std::copy_n(sums.data(), columns.size(), out + columns.begin);
                  });
}

template class RowCache<float>;
template class RowCache<double>;

}  // namespace hanbetsu::svm
