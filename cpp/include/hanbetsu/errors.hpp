// The exceptions that hanbetsu throws.
#pragma once

#include <stdexcept>

namespace hanbetsu {

/// Data, options or a model file that cannot be used. The message names the cause and the remedy.
class InvalidInput : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// The call was stopped by an InterruptScope.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("the call was interrupted") {}
};

}  // namespace hanbetsu
