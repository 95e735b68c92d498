// Reading little-endian numbers from bytes of any alignment.
#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <span>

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

}  // namespace hanbetsu
