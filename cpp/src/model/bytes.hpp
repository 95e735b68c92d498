// Reading little-endian numbers from bytes of any alignment.
#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <span>

#include "runtime/interrupt.hpp"

namespace hanbetsu {

static_assert(std::endian::native == std::endian::little, "Model files are little-endian.");

/// Removes one T from the front of `bytes`, which must be long enough.
template <class T>
T take(std::span<const std::byte>& bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes = bytes.subspan(sizeof value);
  return value;
}

/// Calls use(piece) for each few megabytes in turn, and can be interrupted in between.
template <class Byte, class Use>
void for_each_piece(std::span<Byte> bytes, const Use& use) {
  constexpr std::size_t piece_bytes = std::size_t{4} << 20;
  for (; bytes.size() > piece_bytes; bytes = bytes.subspan(piece_bytes)) {
    use(bytes.first(piece_bytes));
    check_interrupt();
  }
  use(bytes);
}

}  // namespace hanbetsu
