// Numbering the distinct keys of a block of rows in the order of their first appearance.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "runtime/range.hpp"

namespace hanbetsu {

inline constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;

inline std::uint64_t hash_of(std::uint64_t key) { return (key ^ (key >> 32)) * golden_ratio; }

/// An open-addressing hash table. It owns its keys, so it stays sound if the rows change meanwhile.
template <class Key>
class Dictionary {
 public:
  struct Entry {
    Key key;
    std::size_t row;
  };

  /// Writes the number of key_at(row) to numbers[row], for each of the rows.
  template <class KeyAt>
  void number(Range rows, const KeyAt& key_at, std::int32_t* numbers) {
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      row = number_known({row, rows.end}, key_at, numbers);
      if (row < rows.end) numbers[row] = add({Key(key_at(row)), row});
    }
  }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  static constexpr std::int32_t vacant = -1;
  // A sparse table: with shuffled rows, every collision is a mispredicted branch.
  static constexpr std::size_t least_slots = 256;
  static constexpr std::size_t slots_per_entry = 8;

  [[nodiscard]] std::size_t next_slot(std::size_t slot) const { return (slot + 1) & (slots_.size() - 1); }

  // Returns the first row whose key is new. Until then the table stands still, and can stay in registers.
  template <class KeyAt>
  std::size_t number_known(Range rows, const KeyAt key_at, std::int32_t* numbers) const {
    const std::int32_t* const slots = slots_.data();
    const Entry* const entries = entries_.data();
    const unsigned shift = shift_;
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      const auto key = key_at(row);
      for (std::size_t slot = hash_of(key) >> shift;; slot = next_slot(slot)) {
        const std::int32_t number = slots[slot];
        if (number == vacant) return row;
        numbers[row] = number;
        if (entries[number].key == key) [[likely]]
          break;
      }
    }
    return rows.end;
  }

  void enter(std::size_t number) {
    std::size_t slot = hash_of(entries_[number].key) >> shift_;
    while (slots_[slot] != vacant) slot = next_slot(slot);
    slots_[slot] = static_cast<std::int32_t>(number);
  }

  std::int32_t add(Entry entry) {
    entries_.push_back(std::move(entry));
    const std::size_t last = entries_.size() - 1;
    if (entries_.size() * slots_per_entry > slots_.size()) {
      slots_.assign(2 * slots_.size(), vacant);
      --shift_;
      for (std::size_t number = 0; number < last; ++number) enter(number);
    }
    enter(last);
    return static_cast<std::int32_t>(last);
  }

  std::vector<std::int32_t> slots_ = std::vector<std::int32_t>(least_slots, vacant);
  std::vector<Entry> entries_;
  unsigned shift_ = 64 - std::countr_zero(least_slots);
};

}  // namespace hanbetsu
