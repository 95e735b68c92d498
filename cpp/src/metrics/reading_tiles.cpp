// Plain loops, in the forms that the compiler turns into vector code.
#include "metrics/reading_tiles.hpp"

#include <limits>

#include "runtime/element.hpp"
#include "runtime/simd.hpp"

namespace hanbetsu {
namespace {

using namespace metrics;

// A float's bits are a sign and a magnitude that orders like an integer. Both zeros get key 0.
template <class T>
bool float_keys(const T* __restrict scores, std::size_t size, Key* __restrict keys) {
  using Int = Bits<T>;
  constexpr Int infinity = __builtin_bit_cast(Int, std::numeric_limits<T>::infinity());
  constexpr Int magnitude_bits = std::numeric_limits<Int>::max();
  Int past_infinity = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const Int bits = __builtin_bit_cast(Int, scores[i]);
    const Int magnitude = bits & magnitude_bits;
    const Int positive = ~bits >> (8 * sizeof(T) - 1);
    past_infinity |= infinity - magnitude;
    keys[i] = (magnitude ^ positive) - positive;
  }
  return past_infinity >= 0;
}

template <class T>
bool keys_of(const T* __restrict scores, std::size_t size, Key* __restrict keys) {
  if constexpr (std::is_floating_point_v<T>) {
    return float_keys(scores, size, keys);
  } else {
    constexpr std::uint64_t flipped = std::is_same_v<T, std::uint64_t> ? ~sign_bit : ~std::uint64_t{0};
    for (std::size_t i = 0; i < size; ++i) keys[i] = static_cast<Key>(scores[i] ^ flipped);
    return true;
  }
}

template <class T>
unsigned flags_of(const T* __restrict labels, std::size_t size, std::int64_t positive,
                  std::uint8_t* __restrict flags) {
  const auto wanted = static_cast<T>(positive);
  const bool representable = std::is_floating_point_v<T> || static_cast<std::int64_t>(wanted) == positive;
  const std::uint8_t if_wanted = representable ? seen_positive : seen_other;
  constexpr std::uint8_t if_all_ones = std::is_signed_v<T> ? seen_minus_one : seen_other;
  using Wide = std::conditional_t<(sizeof(T) >= 4), Bits<T>, std::uint8_t>;
  Wide seen = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const T label = labels[i];
    Wide kind = label == static_cast<T>(-1) ? if_all_ones : Wide{seen_other};
    kind = label == 0 ? Wide{seen_zero} : kind;
    kind = label == wanted ? if_wanted : kind;
    seen |= kind;
    flags[i] = static_cast<std::uint8_t>(kind & seen_positive);
  }
  return static_cast<unsigned>(seen);
}

bool keys_of_any(const void* scores, Element element, std::size_t size, Key* keys) {
  return with_element(element, scores, [&](const auto* data) { return keys_of(data, size, keys); });
}

unsigned flags_of_any(const void* labels, Element element, std::size_t size, std::int64_t positive,
                      std::uint8_t* flags) {
  return with_element(element, labels,
                      [&](const auto* data) { return flags_of(data, size, positive, flags); });
}

ChunkOrder order_of(const Key* keys, std::size_t size) {
  std::size_t rises = 0;
  std::size_t falls = 0;
  for (std::size_t i = 1; i < size; ++i) {
    rises += keys[i] > keys[i - 1] ? 1 : 0;
    falls += keys[i] < keys[i - 1] ? 1 : 0;
  }
  return {rises > 0, falls > 0, rises + falls + 1 < size};
}

ChunkSums sums_of(const std::uint8_t* flags, std::size_t size) {
  std::uint16_t positives = 0;
  std::uint32_t rows_after_positives = 0;
  auto rows_after = static_cast<std::uint16_t>(size);
  for (std::size_t i = 0; i < size; ++i) {
    positives += flags[i];
    rows_after_positives += static_cast<std::uint16_t>(--rows_after * flags[i]);
  }
  return {positives, rows_after_positives};
}

}  // namespace

template <>
const ReadingTiles& tiles_for<ReadingTiles, ThisIsa>() {
  static constexpr ReadingTiles table{keys_of_any, flags_of_any, order_of, sums_of};
  return table;
}

}  // namespace hanbetsu
