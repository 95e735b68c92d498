// A score's place in the ranking, as an integer.
#pragma once

#include <cstdint>

namespace hanbetsu::metrics {

/// Keys rise as scores fall, so the best score comes first. Equal scores have equal keys, and neighbouring
/// values of the score's own type have neighbouring keys.
using Key = std::int64_t;

/// Flipping it turns the order of signed integers into that of unsigned ones, and back.
inline constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;

}  // namespace hanbetsu::metrics
