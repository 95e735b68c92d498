// Strings as dictionary keys. Shuffled labels differ in length, so short ones are hashed and compared
// without a branch on it.
#pragma once

#include <array>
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

/// Two words which, with the size, determine a short string, and hash a longer one.
struct TextView {
  static constexpr std::size_t most_short_bytes = 16;

  std::string_view bytes;
  std::uint64_t head = 0;
  std::uint64_t tail = 0;

  explicit TextView(std::string_view text) : bytes(text) {
    const std::size_t size = text.size();
    if (size > most_short_bytes) {
      for (std::size_t i = 0; i + 8 < size; i += 8) head = hash_of(head) + word_at<std::uint64_t>(&text[i]);
      tail = word_at<std::uint64_t>(&text[size - 8]);
    } else if (size > 0) {
      // Four overlapping 4-byte words cover 4 to 16 bytes, and three single bytes cover fewer.
      const auto byte = [&](std::size_t i) { return std::uint32_t{static_cast<unsigned char>(text[i])}; };
      const std::uint32_t few = byte(0) | byte(size / 2) << 8 | byte(size - 1) << 16;
      const std::array sources{reinterpret_cast<const char*>(&few), &text.front()};
      const char* words = sources[size >= 4];
      const std::size_t last = (size - 4) * (size >= 4);
      const std::size_t step = size / 8 * 4;
      const auto word = [&](std::size_t i) { return std::uint64_t{word_at<std::uint32_t>(words + i)}; };
      head = word(0) | word(step) << 32;
      tail = word(last) | word(last - step) << 32;
    }
  }
};

inline std::uint64_t hash_of(const TextView& text) { return hash_of(hash_of(text.head) + text.tail); }

struct TextKey {
  std::string bytes;
  std::uint64_t head;
  std::uint64_t tail;

  explicit TextKey(const TextView& text) : bytes(text.bytes), head(text.head), tail(text.tail) {}

  bool operator==(const TextKey&) const = default;
  bool operator==(const TextView& text) const {
    return head == text.head && tail == text.tail && bytes.size() == text.bytes.size() &&
           (bytes.size() <= TextView::most_short_bytes || bytes == text.bytes);
  }
};

inline std::uint64_t hash_of(const TextKey& key) { return hash_of(hash_of(key.head) + key.tail); }

}  // namespace hanbetsu
