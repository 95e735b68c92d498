// Building and throwing the message for bad input.
#pragma once

#include <sstream>

#include "hanbetsu/errors.hpp"

namespace hanbetsu {

/// Throws InvalidInput with the parts joined. Name the cause, then the remedy.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw InvalidInput(message.str());
}

}  // namespace hanbetsu
