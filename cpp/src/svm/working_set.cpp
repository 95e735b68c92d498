#include "svm/working_set.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <utility>

#include "runtime/memory.hpp"
#include "runtime/range.hpp"
#include "runtime/stages.hpp"

namespace hanbetsu::svm {
namespace {

// The `count` largest of a stream of positive violations. Each is an integer key: the violation as a
// float32, which keeps its order, above the variable's number.
class Worst {
 public:
  static constexpr std::size_t most_offers = 64;

  explicit Worst(std::size_t count) : count_(count), keys_(4 * count + most_offers) {}

  // Offers variables[i] with violations[i], for i below `size`.
  void offer(const float* violations, const Index* variables, std::size_t size) {
    std::uint64_t* const keys = keys_.data();
    std::size_t end = size_;
    in_stages<8>(
        0, size, [violations, least = least_](std::size_t i) { return violations[i] > least; },
        [&](std::size_t i, bool admitted) {
          keys[end] = std::uint64_t{std::bit_cast<std::uint32_t>(violations[i])} << 32 | variables[i];
          end += static_cast<std::size_t>(admitted);
        });
    size_ = end;
    if (size_ >= 4 * count_) trim(count_);
  }

  // Keeps the `count` largest, and from then on admits only what beats them.
  void trim(std::size_t count) {
    if (size_ <= count) return;
    std::uint64_t* first = keys_.data();
    std::uint64_t* last = first + size_;
    std::uint64_t* const cut = first + count;
    while (last - first > 1) {  // Quickselect without a branch on the keys, whose order is random.
      std::swap(first[(last - first) / 2], last[-1]);
      const std::uint64_t pivot = last[-1];
      std::uint64_t* larger = first;
      in_stages<8>(
          0, static_cast<std::size_t>(last - 1 - first), [first](std::size_t i) { return first[i]; },
          [&](std::size_t i, std::uint64_t key) {
            first[i] = *larger;
            *larger = key;
            larger += static_cast<std::ptrdiff_t>(key > pivot);
          });
      std::swap(*larger, last[-1]);
      if (larger == cut) break;
      if (larger < cut) {
        first = larger + 1;
      } else {
        last = larger;
      }
    }
    least_ = std::bit_cast<float>(static_cast<std::uint32_t>(*cut >> 32));
    size_ = count;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Index operator[](std::size_t i) const { return static_cast<Index>(keys_[i]); }

 private:
  std::size_t count_;
  Scratch<std::uint64_t> keys_;
  std::size_t size_ = 0;
  float least_ = 0;
};

// At most `size` of the active variables: `kept`, the two extremes, and the worst violators among every
// `spacing`-th from `first`.
std::vector<Index> choose_block(const Dual& dual, Indices active, const Extremes& extremes,
                                std::vector<Index> kept, std::size_t size, std::size_t first,
                                std::size_t spacing) {
  if (active.size() <= size) return {active.begin(), active.end()};
  const Scratch<bool> taken(dual.size());
  std::fill_n(taken.data(), dual.size(), false);
  for (const Index i : kept) taken[i] = true;
  const auto take = [&](Index i) {
    if (!std::exchange(taken[i], true)) kept.push_back(i);
  };
  take(extremes.top_variable);
  take(extremes.bottom_variable);

  const std::size_t each = (size - kept.size()) / 2;
  const double unit = 1 / extremes.gap();
  Worst rising(each);
  Worst falling(each);
  std::array<Index, Worst::most_offers> variables;
  std::array<float, Worst::most_offers> rises;
  std::array<float, Worst::most_offers> falls;
  for (std::size_t k = first; k < active.size();) {
    std::size_t n = 0;
    for (; n < variables.size() && k < active.size(); k += spacing) {
      const Index i = active[k];
      if (taken[i]) continue;
      variables[n] = i;
      rises[n] = static_cast<float>((dual.rising(i) - extremes.bottom) * unit);
      falls[n++] = static_cast<float>((extremes.top - dual.falling(i)) * unit);
    }
    rising.offer(rises.data(), variables.data(), n);
    falling.offer(falls.data(), variables.data(), n);
  }
  for (Worst* side : {&rising, &falling}) {
    side->trim(each);
    for (std::size_t k = 0; k < side->size(); ++k) take((*side)[k]);
  }
  return kept;
}

// The last `most` free variables among `variables`.
std::vector<Index> free_among(const Dual& dual, Indices variables, std::size_t most) {
  std::vector<Index> free;
  std::ranges::copy_if(variables, std::back_inserter(free), [&](Index i) { return dual.is_free(i); });
  if (free.size() > most) free.erase(free.begin(), free.end() - static_cast<std::ptrdiff_t>(most));
  return free;
}

}  // namespace

// Larger blocks need fewer scans of the active variables, and cost their square to build.
std::size_t WorkingSet::usual_size(std::size_t active) {
  return round_up(
      static_cast<std::size_t>(std::clamp(3 * std::sqrt(static_cast<double>(active)), 128.0, 512.0)), 32);
}

Indices WorkingSet::next(const Dual& dual, Indices active, const Extremes& extremes, std::size_t most,
                         bool coupled) {
  std::size_t size = std::min(usual_size(active.size()), most);
  if (coupled && extremes.free > size / 2) {
    size = std::min(round_up(extremes.free + extremes.free / 3 + 32, 32), most);
    const std::size_t kept = size - size / 4;
    block_ = free_among(dual, extremes.free <= kept ? active : Indices(block_), kept);
  } else {
    block_ = free_among(dual, block_, size / 2);
  }
  block_ = choose_block(dual, active, extremes, std::move(block_), size, rounds_++ % spacing_, spacing_);
  return block_;
}

void WorkingSet::record(std::size_t moved, std::size_t active) {
  const std::size_t widest_spacing = active / (6 * block_.size());  // Leaves enough to choose from.
  if (7 * moved < block_.size() && 2 * spacing_ <= widest_spacing) {
    spacing_ *= 2;
  } else if (spacing_ > 1 && (10 * moved > 3 * block_.size() || spacing_ > widest_spacing)) {
    spacing_ /= 2;
  }
}

std::vector<Index> free_and_worst(const Dual& dual, Indices active, const Extremes& extremes,
                                  std::size_t size) {
  return choose_block(dual, active, extremes, free_among(dual, active, size - size / 8), size, 0, 1);
}

}  // namespace hanbetsu::svm
