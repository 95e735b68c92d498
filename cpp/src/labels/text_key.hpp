// Strings as dictionary keys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "labels/dictionary.hpp"

namespace hanbetsu {

template <class Word>
Word word_at(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Two words and a size, which determine a short text and hash a longer one.
struct Digest {
  static constexpr std::size_t most_short_bytes = 16;

  std::uint64_t head = 0;
  std::uint64_t tail = 0;
  std::size_t size = 0;

  bool operator==(const Digest&) const = default;
};

inline Digest digest_of(std::string_view text) {
  const std::size_t size = text.size();
  if (size > Digest::most_short_bytes) {
    std::uint64_t head = 0;
    for (std::size_t i = 0; i + 8 < size; i += 8)
      head = head * golden_ratio + word_at<std::uint64_t>(&text[i]);
    return {head, word_at<std::uint64_t>(&text[size - 8]), size};
  }
  // Shuffled labels differ in length, so overlapping words cover 4 to 16 bytes without a branch on it.
  if (size >= 4) {
    const auto word = [&](std::size_t i) { return std::uint64_t{word_at<std::uint32_t>(&text[i])}; };
    const std::size_t step = size / 8 * 4;
    return {word(0) | word(step) << 32, word(size - 4) | word(size - 4 - step) << 32, size};
  }
  if (size == 0) return {};
  const auto byte = [&](std::size_t i) { return std::uint64_t{static_cast<unsigned char>(text[i])}; };
  return {byte(0) | byte(size / 2) << 8, byte(size - 1), size};
}

inline std::uint64_t hash_of(const Digest& digest) {
  return (digest.head * golden_ratio + digest.tail) * golden_ratio;
}

/// Whether two texts with this digest are equal. Labels are too short to repay a call of memcmp.
inline bool same_text(const Digest& digest, std::string_view a, std::string_view b) {
  if (digest.size <= Digest::most_short_bytes) return true;
  std::uint64_t differences = 0;
  for (std::size_t i = 0; i + 8 < digest.size; i += 8) {
    differences |= word_at<std::uint64_t>(&a[i]) ^ word_at<std::uint64_t>(&b[i]);
  }
  return differences == 0;
}

struct TextView {
  std::string_view bytes;
  Digest digest = digest_of(bytes);
};

struct TextKey {
  Digest digest;
  std::string bytes;

  explicit TextKey(const TextView& text) : digest(text.digest), bytes(text.bytes) {}

  bool operator==(const TextKey& other) const { return bytes == other.bytes; }
  bool operator==(const TextView& text) const {
    return digest == text.digest && same_text(digest, bytes, text.bytes);
  }
};

inline std::uint64_t hash_of(const TextView& text) { return hash_of(text.digest); }
inline std::uint64_t hash_of(const TextKey& key) { return hash_of(key.digest); }

}  // namespace hanbetsu
