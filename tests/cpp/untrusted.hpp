// What the fuzzer and the mutation test do with bytes.
#pragma once

#include <cstddef>
#include <span>

namespace hanbetsu::testing {

/// Mends the size and the checksum, so that a mutation reaches the parser, then loads the bytes and uses the
/// model in every way. Returns whether they loaded. Throws only if the library breaks a promise.
bool load_and_use(std::span<const std::byte> bytes);

}  // namespace hanbetsu::testing
