// The core's side of InterruptScope.
#pragma once

#include "hanbetsu/runtime.hpp"

namespace hanbetsu {

/// The scope that governs this thread's work, or null. Workers borrow the scope of the job that they help.
InterruptScope*& current_interrupt_scope();

/// Throws Interrupted if a stop has been asked for. It costs a clock reading; long loops call it at least
/// every tenth of a second. parallel_for calls it between tasks.
void check_interrupt();

}  // namespace hanbetsu
