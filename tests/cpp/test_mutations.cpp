// The fuzzer's quick, seeded cousin. Everything in a model file is a word of 8 bytes, so it changes words.
#include <doctest/doctest.h>

#include <array>
#include <bit>
#include <cmath>
#include <random>

#include "support.hpp"
#include "untrusted.hpp"

namespace hanbetsu::testing {
namespace {

constexpr int trials_per_file = 400;

std::uint64_t mutated(std::uint64_t word, std::mt19937_64& random) {
  constexpr std::array reals = {-1.0, 1.0, 1e308, -1e308, 1e150, 5e-324, double{INFINITY}, double{NAN}};
  const std::array<std::uint64_t, 8> choices = {0,
                                                word + 1,
                                                word - 1,
                                                random() % 8,
                                                ~std::uint64_t{0},
                                                word ^ (std::uint64_t{1} << random() % 64),
                                                std::bit_cast<std::uint64_t>(reals[random() % reals.size()]),
                                                std::bit_cast<std::uint64_t>(reals[random() % reals.size()])};
  return choices[random() % choices.size()];
}

TEST_CASE("a changed model file is refused, or gives a model that keeps its promises") {
  std::mt19937_64 random(1);
  for (const std::filesystem::path& path : model_files()) {
    const std::vector<std::byte> original = Model::load(path).to_bytes();
    REQUIRE(load_and_use(original));
    int loaded = 0;
    for (int trial = 0; trial < trials_per_file; ++trial) {
      INFO(path.filename().string(), ", trial ", trial);
      std::vector<std::uint64_t> words(original.size() / 8);
      std::ranges::copy(original, std::as_writable_bytes(std::span(words)).begin());
      for (int change = 0; change <= trial % 3; ++change) {
        std::uint64_t& word = words[random() % words.size()];
        word = mutated(word, random);
      }
      REQUIRE_NOTHROW(loaded += load_and_use(std::as_bytes(std::span(words))));
    }
    CHECK(loaded > 0);
    CHECK(loaded < trials_per_file);
  }
}

}  // namespace
}  // namespace hanbetsu::testing
