// The ways to rank rows, and the choice among them.
#pragma once

#include <optional>

#include "hanbetsu/metrics.hpp"
#include "metrics/bands.hpp"

namespace hanbetsu::metrics {

// Both take checked data, and soon give nothing if it is not of their kind.

/// Rows that come in order of score, rising or falling, need only be cut. The bands refer to the data.
std::optional<Bands> presorted_bands(const Scored& data);
/// Unweighted rows with few distinct scores need only be counted.
std::optional<Bands> tallied_bands(const Scored& data);

/// Checks the data, and takes one of those ways or else deals the rows out.
Bands find_bands(const Scored& data);

}  // namespace hanbetsu::metrics
