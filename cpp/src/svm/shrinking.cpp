#include "svm/shrinking.hpp"

#include <algorithm>
#include <utility>

namespace hanbetsu::svm {

void Shrinking::record(const Terms& changes) {
  if (groups_.empty()) return;
  for (std::size_t k = 0; k < changes.variables.size(); ++k)
    moved_[changes.variables[k]] += changes.values[k];
}

bool Shrinking::shrink(const Dual& dual, const Extremes& extremes) {
  const auto settled = [&](Index i) {
    return (dual.rising(i) < extremes.bottom) & (dual.falling(i) > extremes.top);
  };
  // The variables are in random order within each class, so a regular sample of them is a fair one.
  constexpr std::size_t sample = 128;
  const std::size_t spacing = active_.size() / sample + 1;
  std::size_t seen = 0;
  for (std::size_t k = 0; k < active_.size(); k += spacing)
    seen += static_cast<std::size_t>(settled(active_[k]));
  if (4 * seen * spacing < active_.size()) return false;

  Group group{std::vector<Index>(active_.size()), {}};
  std::size_t kept = 0;
  std::size_t dropped = 0;
  for (const Index i : active_) {
    group.earlier_changes.add(i, std::exchange(moved_[i], 0));
    const auto drop = static_cast<std::size_t>(settled(i));
    active_[kept] = group.variables[dropped] = i;
    kept += 1 - drop;
    dropped += drop;
  }
  active_.resize(kept);
  group.variables.resize(dropped);
  groups_.push_back(std::move(group));
  return true;
}

void Shrinking::restore(const std::function<void(Indices, const Terms&)>& catch_up) {
  if (groups_.empty()) return;
  for (; !groups_.empty(); groups_.pop_back()) {
    Terms missed;
    for (const Index i : active_) missed.add(i, moved_[i]);
    const Group& group = groups_.back();
    catch_up(group.variables, missed);
    record(group.earlier_changes);
    active_.insert(active_.end(), group.variables.begin(), group.variables.end());
  }
  active_ = all_indices(moved_.size());
  std::ranges::fill(moved_, 0);
}

}  // namespace hanbetsu::svm
