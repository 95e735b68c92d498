// Random numbers that are the same on every platform: the SplitMix64 generator.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hanbetsu::metrics {

class Random {
 public:
  /// Each stream of a seed is a sequence of its own.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(mix(mix(seed) + stream)) {}

  /// From 0 to bound - 1.
  std::size_t below(std::size_t bound) {
    state_ += 0x9E3779B97F4A7C15;
    return static_cast<std::size_t>((static_cast<__uint128_t>(mix(state_)) * bound) >> 64);
  }

 private:
  static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  std::uint64_t state_;
};

}  // namespace hanbetsu::metrics
