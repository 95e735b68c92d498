#include <doctest/doctest.h>

#include <limits>
#include <utility>

#include "model/archive.hpp"
#include "model/checksum.hpp"
#include "support.hpp"

namespace hanbetsu::testing {
namespace {

std::vector<std::byte> sample() {
  ArchiveWriter writer;
  writer.put_reals("reals", std::vector{1.5, -2.0, 1e300, 0.0, 5.0, 6.0});
  writer.put_integers("integers", std::vector<std::int64_t>{-3, 7});
  writer.put_texts("texts", std::vector<std::string>{"", "判別", std::string("a\0b", 3)});
  writer.put_real("infinite", std::numeric_limits<double>::infinity());
  writer.put_reals("empty", {});
  return std::move(writer).finish();
}

TEST_CASE("the checksum of the bytes 0, 1, 2, ... is that of the xxHash library") {
  const std::pair<std::size_t, std::uint64_t> known[] = {
      {0, 0xEF46DB3751D8E999},  {1, 0xE934A84ADB052768},  {4, 0xFFCED8604453CC1E},
      {15, 0xA948F5F0F6ABAC2D}, {32, 0xCBF59C5116FF32B4}, {111, 0x666CC5E38345DE58},
  };
  for (const auto& [size, expected] : known) {
    std::vector<std::byte> bytes(size);
    for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<std::byte>(i);
    CHECK(checksum(bytes) == expected);
  }
}

TEST_CASE("arrays come back as they were written") {
  const std::vector<std::byte> bytes = sample();
  const ArchiveReader reader(bytes);
  CHECK(reader.reals("reals", 2, 3) == std::vector{1.5, -2.0, 1e300, 0.0, 5.0, 6.0});
  CHECK(reader.integers("integers", 2, -3, 7) == std::vector<std::int64_t>{-3, 7});
  CHECK(reader.texts("texts") == std::vector<std::string>{"", "判別", std::string("a\0b", 3)});
  CHECK(reader.real("infinite") == std::numeric_limits<double>::infinity());
  CHECK(reader.reals("empty", 0).empty());
  CHECK_FALSE(reader.has("other"));
}

TEST_CASE("an array that is not as described is refused") {
  const std::vector<std::byte> bytes = sample();
  const ArchiveReader reader(bytes);
  constexpr std::size_t half = std::size_t{1} << 63;
  CHECK(refuses("missing", [&] { return reader.real("other"); }));
  CHECK(refuses("wrong type", [&] { return reader.reals("integers", 2); }));
  CHECK(refuses("should have", [&] { return reader.reals("reals", half); }));
  CHECK(refuses("impossible shape", [&] { return reader.reals("reals", half + 3, 2); }));
  CHECK(refuses("not finite", [&] { return reader.reals("infinite", 1); }));
  CHECK(refuses("outside", [&] { return reader.integers("integers", 2, 0, 7); }));
}

TEST_CASE("every truncation and every flipped bit is refused") {
  std::vector<std::byte> bytes = sample();
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    REQUIRE(refuses("truncated", [&] { ArchiveReader(std::span(bytes).first(i)); }));
    for (int bit = 0; bit < 8; ++bit) {
      bytes[i] ^= std::byte{1} << bit;
      REQUIRE(refuses("model file", [&] { ArchiveReader{bytes}; }));
      bytes[i] ^= std::byte{1} << bit;
    }
  }
}

}  // namespace
}  // namespace hanbetsu::testing
