// One linear form of a block of rows of any layout. See dot_tiles.hpp.
#pragma once

#include "hanbetsu/data.hpp"
#include "model/dot_tiles.hpp"
#include "runtime/range.hpp"

namespace hanbetsu {

/// Writes zeros up to a whole vector of rows.
void dot_form(const DotForm& form, const Table& table, Range rows, double* out);

}  // namespace hanbetsu
