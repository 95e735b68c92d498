// Numbering the distinct keys of a block of rows in the order of their first appearance.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace hanbetsu {

inline std::uint64_t hash_of(std::uint64_t key) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  return (key ^ (key >> 32)) * golden_ratio;
}

/// An open-addressing hash table. It owns its keys, so it stays sound if the rows change meanwhile.
template <class Key>
class Dictionary {
 public:
  struct Entry {
    Key key;
    std::size_t row;
  };

  template <class View>
  std::int32_t number_of(const View& key, std::size_t row) {
    std::size_t slot = first_slot(key);
    for (; slots_[slot] != vacant; slot = next_slot(slot)) {
      if (entries_[static_cast<std::size_t>(slots_[slot])].key == key) return slots_[slot];
    }
    return add({Key(key), row}, slot);
  }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  static constexpr std::int32_t vacant = -1;
  // A sparse table: with shuffled rows, every collision is a mispredicted branch.
  static constexpr std::size_t least_slots = 256;
  static constexpr std::size_t slots_per_entry = 8;

  template <class View>
  [[nodiscard]] std::size_t first_slot(const View& key) const {
    return hash_of(key) >> shift_;
  }
  [[nodiscard]] std::size_t next_slot(std::size_t slot) const { return (slot + 1) & (slots_.size() - 1); }

  [[gnu::noinline]] std::int32_t add(Entry entry, std::size_t slot) {
    const auto number = static_cast<std::int32_t>(entries_.size());
    slots_[slot] = number;
    entries_.push_back(std::move(entry));
    if (entries_.size() * slots_per_entry > slots_.size()) grow();
    return number;
  }

  void grow() {
    slots_.assign(2 * slots_.size(), vacant);
    --shift_;
    for (std::size_t number = 0; number < entries_.size(); ++number) {
      std::size_t slot = first_slot(entries_[number].key);
      while (slots_[slot] != vacant) slot = next_slot(slot);
      slots_[slot] = static_cast<std::int32_t>(number);
    }
  }

  std::vector<std::int32_t> slots_ = std::vector<std::int32_t>(least_slots, vacant);
  std::vector<Entry> entries_;
  unsigned shift_ = 64 - std::countr_zero(least_slots);
};

}  // namespace hanbetsu
