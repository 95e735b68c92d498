// The model file's checksum. It detects damage; it does not prove who wrote the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace hanbetsu {

/// XXH64 with seed 0.
std::uint64_t checksum(std::span<const std::byte> bytes);

}  // namespace hanbetsu
