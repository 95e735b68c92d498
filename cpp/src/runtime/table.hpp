// Reading a Table of any layout, a block at a time, into float64.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>

#include "hanbetsu/data.hpp"
#include "runtime/lookahead.hpp"
#include "runtime/memory.hpp"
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

/// The same, with zeros up to whole vectors of rows: stale bits there could be subnormal, which is slow.
void read_padded_columns(const Table& table, Range rows, Range features, const double* centre, double* out,
                         std::size_t stride);

inline bool is_real(Element element) { return element == Element::float64 || element == Element::float32; }

/// Whether tiles can read the rows in place.
inline bool is_real_row_major(const Table& table) {
  return table.layout == Table::Layout::strided && table.feature_stride == 1 && table.row_stride > 0 &&
         is_real(table.element);
}

inline bool lies_by_columns(const Table& table) {
  return table.layout == Table::Layout::columns ||
         (table.layout == Table::Layout::strided && table.row_stride == 1);
}

/// One feature of a table that is not sparse.
Column column_at(const Table& table, std::size_t feature);

/// Which features of a table that is not sparse can be read in place, as runs of one type, from some row on.
struct ColumnRuns {
  ColumnRuns(const Table& table, std::size_t first_row);

  Scratch<const void*> starts;
  Scratch<bool> in_place;
  std::size_t others = 0;
  bool single = true;  ///< Whether all are float32. Otherwise the runs are float64.
};

/// Where some rows lie in memory, if that is in long runs. Rows past the table's end are left out.
class RowsAhead {
 public:
  RowsAhead(const Table& table, Range rows);

  /// To ask for all of them in the course of this many products.
  [[nodiscard]] Lookahead over(std::size_t products) const {
    return Lookahead::over(runs_.data(), count_, run_bytes_, products);
  }

 private:
  Scratch<const std::byte*> runs_;
  std::size_t count_ = 0;
  std::size_t run_bytes_ = 1;
};

/// Only refuses.
void check_rows(const Table& table, Range rows);

/// The positions of one sparse row's entries, checked against the table's bounds.
Range sparse_row(const Table& table, std::size_t row);

struct SparseEntry {
  std::size_t feature;
  double value;
};

[[noreturn]] void refuse_entry(const Table& table, std::size_t row, SparseEntry entry);

/// One of those entries, checked likewise and finite.
inline SparseEntry sparse_entry(const Table& table, std::size_t row, std::size_t position) {
  const SparseEntry entry{static_cast<std::size_t>(table.entry_features[position]),
                          table.entry_values[position]};
  if (entry.feature >= table.features || !std::isfinite(entry.value)) refuse_entry(table, row, entry);
  return entry;
}

}  // namespace hanbetsu
