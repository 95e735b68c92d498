// Yann Collet's XXH64: four independent multiply-and-rotate sums over stripes of 32 bytes, which run at the
// speed of memory without special instructions, then the tail, then a final mix.
#include "model/checksum.hpp"

#include <array>
#include <bit>

#include "model/bytes.hpp"

namespace hanbetsu {
namespace {

constexpr std::uint64_t prime_1 = 0x9E3779B185EBCA87;
constexpr std::uint64_t prime_2 = 0xC2B2AE3D27D4EB4F;
constexpr std::uint64_t prime_3 = 0x165667B19E3779F9;
constexpr std::uint64_t prime_4 = 0x85EBCA77C2B2AE63;
constexpr std::uint64_t prime_5 = 0x27D4EB2F165667C5;
constexpr std::size_t stripe_bytes = 32;

std::uint64_t absorb(std::uint64_t sum, std::uint64_t word) {
  return std::rotl(sum + word * prime_2, 31) * prime_1;
}

std::uint64_t take_stripes(std::span<const std::byte>& bytes) {
  std::array<std::uint64_t, 4> sums = {prime_1 + prime_2, prime_2, 0, 0 - prime_1};
  const std::size_t whole = bytes.size() / stripe_bytes * stripe_bytes;
  for_each_piece(bytes.first(whole), [&](std::span<const std::byte> piece) {
    while (!piece.empty()) {
      for (std::uint64_t& sum : sums) sum = absorb(sum, take<std::uint64_t>(piece));
    }
  });
  bytes = bytes.subspan(whole);
  std::uint64_t hash =
      std::rotl(sums[0], 1) + std::rotl(sums[1], 7) + std::rotl(sums[2], 12) + std::rotl(sums[3], 18);
  for (const std::uint64_t sum : sums) hash = (hash ^ absorb(0, sum)) * prime_1 + prime_4;
  return hash;
}

}  // namespace

std::uint64_t checksum(std::span<const std::byte> bytes) {
  const std::size_t size = bytes.size();
  std::uint64_t hash = (size >= stripe_bytes ? take_stripes(bytes) : prime_5) + size;
  while (bytes.size() >= 8) {
    hash = std::rotl(hash ^ absorb(0, take<std::uint64_t>(bytes)), 27) * prime_1 + prime_4;
  }
  if (bytes.size() >= 4)
    hash = std::rotl(hash ^ (take<std::uint32_t>(bytes) * prime_1), 23) * prime_2 + prime_3;
  while (!bytes.empty()) hash = std::rotl(hash ^ (take<std::uint8_t>(bytes) * prime_5), 11) * prime_1;
  hash = (hash ^ (hash >> 33)) * prime_2;
  hash = (hash ^ (hash >> 29)) * prime_3;
  return hash ^ (hash >> 32);
}

}  // namespace hanbetsu
