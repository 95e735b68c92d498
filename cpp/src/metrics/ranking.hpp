// The ways to rank rows, and the choice among them.
#pragma once

#include <optional>

#include "hanbetsu/metrics.hpp"
#include "metrics/bands.hpp"

namespace hanbetsu::metrics {

// These three take checked data, and soon give nothing if it is not of their kind.

/// Rows that come in order of score, rising or falling, need only be cut. The bands refer to the data.
std::optional<Bands> presorted_bands(const Scored& data);
/// Unweighted rows with few distinct scores need only be counted.
std::optional<Bands> tallied_bands(const Scored& data);

/// If one class is rare, the other need not be ranked at all. Takes at least chunk_rows rows.
std::optional<PairCount> count_pairs_with_rare_class(const Scored& data);

/// Checks the data, and takes one of those ways to bands or else deals the rows out.
Bands find_bands(const Scored& data);

}  // namespace hanbetsu::metrics
