// Rows that the SVM owns.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hanbetsu/data.hpp"
#include "hanbetsu/svm.hpp"
#include "runtime/memory.hpp"
#include "svm/row.hpp"
#include "svm/row_map.hpp"

namespace hanbetsu::svm {

template <class T>
struct Points {
  struct Chunk {
    Buffer<T> values;
    Buffer<Index> features;
  };

  std::size_t n_features = 0;
  std::vector<Row<T>> rows;  ///< All dense or all sparse.
  Buffer<T> dense;
  std::vector<Chunk> chunks;  ///< Of sparse rows.

  /// Whether the rows lie in someone else's memory.
  [[nodiscard]] bool is_borrowed() const { return dense.size() == 0 && chunks.empty(); }

  [[nodiscard]] std::vector<Row<T>> select(Indices indices) const {
    std::vector<Row<T>> selected(indices.size());
    for (std::size_t i = 0; i < indices.size(); ++i) selected[i] = rows[indices[i]];
    return selected;
  }
};

/// Chooses the map's storage by a sample of the table's rows. Returns the values that it stores for each.
double choose_storage(const Table& table, RowMap& map);

Points<double> read_points(const Table& table, const RowMap& map);

/// The table's rows unchanged and without their squares. They may lie in the table itself.
Points<double> read_plain(const Table& table);

Points<double> map_points(std::span<const Row<double>> source, const RowMap& map);

/// Dense rows as points, with their squares but without a copy.
Points<double> borrow_points(std::span<const Row<double>> source);

/// The points times `factor`, in float32. Sparse ones share their features with `points`.
Points<float> narrow_points(const Points<double>& points, double factor);

/// Some of a table's rows, exactly as they are. Sparse if the table is.
OwnedTable copy_rows(const Table& table, std::span<const std::int64_t> rows);

/// Adds a row to a table of the same storage.
void append_row(OwnedTable& table, const Row<double>& row);

}  // namespace hanbetsu::svm
