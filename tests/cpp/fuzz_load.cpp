// The libFuzzer entry point. `.ci/native fuzz` runs it, starting from the released model files.
#include <cstdint>

#include "untrusted.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  hanbetsu::testing::load_and_use(std::as_bytes(std::span(data, size)));
  return 0;
}
