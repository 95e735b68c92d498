// From the caller's table to the rows that the kernel sees: z = (x - centre) * scale, dense or sparse.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "hanbetsu/data.hpp"
#include "runtime/memory.hpp"
#include "runtime/range.hpp"
#include "svm/row.hpp"

namespace hanbetsu::svm {

/// Whether a table holds its rows just as the kernels read them.
bool holds_plain_rows(const Table& table);

/// A block of a table's rows, checked: in place if they are plain, otherwise in scratch memory. They are
/// sparse if the table is, with repeated entries added up. Their squares are not set.
class TableRows {
 public:
  TableRows(const Table& table, Range range);

  [[nodiscard]] std::span<const Row<double>> rows() const { return {rows_.data(), count_}; }

 private:
  void read_sparse(const Table& table, Range range);

  std::size_t count_;
  std::size_t capacity_;
  Scratch<Row<double>> rows_;
  Scratch<double> values_;
  Scratch<Index> features_;
};

/// How many rows RowMap::choose_storage needs to see.
constexpr std::size_t storage_sample_rows(std::size_t rows, std::size_t features) {
  return std::min(rows, std::clamp<std::size_t>((1 << 15) / features, 4, 32));
}

class RowMap {
 public:
  /// `centre` and `scale` hold one value per feature or none, and must outlive the map. It gives dense rows.
  RowMap(std::size_t n_features, std::span<const double> centre, std::span<const double> scale);

  /// Gives sparse rows from now on, if few of the values that `sample` maps to are other than zero.
  /// Returns how many values its rows then store, on average.
  double choose_storage(std::span<const Row<double>> sample);

  void set_sparse(bool sparse) { sparse_ = sparse; }

  [[nodiscard]] bool sparse() const { return sparse_; }
  /// Whether a dense row comes out as it went in.
  [[nodiscard]] bool keeps_dense_rows() const { return !sparse_ && shifted_.empty() && scale_.empty(); }
  [[nodiscard]] std::size_t n_features() const { return n_features_; }
  /// The room that `apply` needs for this row.
  [[nodiscard]] std::size_t capacity(const Row<double>& row) const;
  Row<double> apply(const Row<double>& row, double* values, Index* features) const;

 private:
  std::size_t merge_shifts(const Row<double>& row, double* values, Index* features) const;
  void shift_dense(const Row<double>& row, double* values) const;

  std::size_t n_features_;
  std::span<const double> centre_;
  std::span<const double> scale_;
  std::vector<Index> shifted_;  // The features whose centre is not zero.
  bool sparse_ = false;
};

/// A row times `factor`, in T. It shares the original's features.
template <class T>
Row<T> scaled_row(const Row<double>& row, double factor, T* values) {
  for (std::size_t k = 0; k < row.size; ++k) values[k] = static_cast<T>(row.values[k] * factor);
  return {values, row.features, row.size, static_cast<T>(row.square * factor * factor)};
}

/// Rows times `factor`, in float32 and in scratch memory.
class NarrowRows {
 public:
  NarrowRows(std::span<const Row<double>> source, double factor);

  [[nodiscard]] std::span<const Row<float>> rows() const { return {rows_.data(), count_}; }

 private:
  std::size_t count_;
  Scratch<Row<float>> rows_;
  Scratch<float> values_;
};

/// Mapped rows in scratch memory.
class MappedRows {
 public:
  MappedRows(std::span<const Row<double>> source, const RowMap& map);

  [[nodiscard]] std::span<const Row<double>> rows() const { return {rows_.data(), count_}; }

 private:
  std::size_t count_;
  std::size_t capacity_;
  Scratch<Row<double>> rows_;
  Scratch<double> values_;
  Scratch<Index> features_;
};

}  // namespace hanbetsu::svm
