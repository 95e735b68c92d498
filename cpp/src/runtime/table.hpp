// Reading a Table of any layout, a block at a time, into float64.
#pragma once

#include <cstddef>
#include <span>

#include "hanbetsu/data.hpp"
#include "runtime/range.hpp"

namespace hanbetsu {

// Both subtract centre[j] from feature j unless `centre` is null, write nothing outside the block, and refuse
// NaN and infinities by row and column. Below, i and j count from the start of their ranges, except in
// `centre`.

/// out[i * stride + j] is feature j of row i.
void read_rows(const Table& table, Range rows, Range features, const double* centre, double* out,
               std::size_t stride);

/// out[j * stride + i] is feature j of row i.
void read_columns(const Table& table, Range rows, Range features, const double* centre, double* out,
                  std::size_t stride);

/// Only refuses.
void check_rows(const Table& table, Range rows);

/// The positions of one sparse row's entries, checked against the table's bounds.
Range sparse_row(const Table& table, std::size_t row);

struct SparseEntry {
  std::size_t feature;
  double value;
};

/// One of those entries, checked likewise and finite.
SparseEntry sparse_entry(const Table& table, std::size_t row, std::size_t position);

}  // namespace hanbetsu
