#include "svm/row_map.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/dense.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/refuse.hpp"
#include "runtime/table.hpp"
#include "svm/vector_tiles.hpp"

namespace hanbetsu::svm {
namespace {

// A sparse entry costs the kernel tiles about three dense ones, and a sparse row a few more to set up.
constexpr std::size_t entry_cost = 3;
constexpr std::size_t row_cost = 12;

bool is_sparse(const Table& table) { return table.layout == Table::Layout::sparse; }

std::size_t stored_values(const Table& table, Range range) {
  if (!is_sparse(table)) return holds_plain_rows(table) ? 0 : range.size() * table.features;
  std::size_t count = 0;
  for (std::size_t row = range.begin; row < range.end; ++row) count += sparse_row(table, row).size();
  return count;
}

std::size_t total_capacity(std::span<const Row<double>> rows, const RowMap& map) {
  std::size_t total = 0;
  for (const Row<double>& row : rows) total += map.capacity(row);
  return total;
}

}  // namespace

bool holds_plain_rows(const Table& table) {
  return table.layout == Table::Layout::strided && table.element == Element::float64 &&
         table.feature_stride == 1 && std::cmp_equal(table.row_stride, table.features);
}

TableRows::TableRows(const Table& table, Range range)
    : count_(range.size()),
      capacity_(stored_values(table, range)),
      rows_(count_),
      values_(capacity_),
      features_(is_sparse(table) ? capacity_ + 1 : 0) {
  if (is_sparse(table)) {
    read_sparse(table, range);
    return;
  }
  const double* values = values_.data();
  if (holds_plain_rows(table)) {
    values = static_cast<const double*>(table.data) + range.begin * table.features;
    if (!std::isfinite(dot(values, values, count_ * table.features))) check_rows(table, range);
  } else {
    read_rows(table, range, {0, table.features}, nullptr, values_.data(), table.features);
  }
  for (std::size_t i = 0; i < count_; ++i) {
    rows_[i] = {values + i * table.features, nullptr, static_cast<Index>(table.features), 0};
  }
}

void TableRows::read_sparse(const Table& table, Range range) {
  const Scratch<SparseEntry> entries(capacity_);
  std::size_t used = 0;
  for (std::size_t i = 0; i < count_; ++i) {
    const Range stored = sparse_row(table, range.begin + i);
    if (used + stored.size() > capacity_) refuse("X changed while it was being read. Pass a copy.");
    const std::span row(entries.data(), stored.size());
    for (std::size_t k = 0; k < row.size(); ++k)
      row[k] = sparse_entry(table, range.begin + i, stored.begin + k);
    if (!std::ranges::is_sorted(row, {}, &SparseEntry::feature))
      std::ranges::sort(row, {}, &SparseEntry::feature);

    const std::size_t first = used;
    for (const auto [feature, value] : row) {
      if (used > first && features_[used - 1] == feature) {
        values_[used - 1] += value;
      } else {
        features_[used] = static_cast<Index>(feature);
        values_[used++] = value;
      }
    }
    rows_[i] = {values_.data() + first, features_.data() + first, static_cast<Index>(used - first), 0};
  }
}

RowMap::RowMap(std::size_t n_features, std::span<const double> centre, std::span<const double> scale)
    : n_features_(n_features), centre_(centre), scale_(scale) {
  for (Index feature = 0; feature < centre.size(); ++feature) {
    if (centre[feature] != 0) shifted_.push_back(feature);
  }
}

double RowMap::choose_storage(std::span<const Row<double>> sample) {
  sparse_ = true;
  std::size_t entries = 0;
  for (const Row<double>& row : sample) entries += MappedRows({&row, 1}, *this).rows()[0].size;
  sparse_ = row_cost * sample.size() + entry_cost * entries <= sample.size() * n_features_;
  if (!sparse_) return static_cast<double>(n_features_);
  return static_cast<double>(entries) / static_cast<double>(std::max<std::size_t>(sample.size(), 1));
}

std::size_t RowMap::capacity(const Row<double>& row) const {
  return sparse_ && row.features != nullptr ? row.size + shifted_.size() : n_features_;
}

std::size_t RowMap::merge_shifts(const Row<double>& row, double* values, Index* features) const {
  std::size_t size = 0;
  const auto put = [&, scale = scale_.empty() ? nullptr : scale_.data()](Index feature, double value) {
    if (scale != nullptr) value *= scale[feature];
    features[size] = feature;
    values[size] = value;
    size += static_cast<std::size_t>(value != 0);
  };
  auto next = shifted_.begin();
  for (std::size_t k = 0; k < row.size; ++k) {
    const Index feature = row.features[k];
    for (; next != shifted_.end() && *next < feature; ++next) put(*next, -centre_[*next]);
    const bool shifted = next != shifted_.end() && *next == feature;
    put(feature, shifted ? row.values[k] - centre_[*next++] : row.values[k]);
  }
  for (; next != shifted_.end(); ++next) put(*next, -centre_[*next]);
  return size;
}

void RowMap::shift_dense(const Row<double>& row, double* values) const {
  const double* source = row.values;
  if (row.features != nullptr) {
    std::fill_n(values, n_features_, 0.0);
    for (std::size_t k = 0; k < row.size; ++k) values[row.features[k]] = row.values[k];
    source = values;
  }
  if (!shifted_.empty()) {
    for (std::size_t j = 0; j < n_features_; ++j) values[j] = source[j] - centre_[j];
  } else if (source != values) {
    std::copy_n(source, n_features_, values);
  }
  for (std::size_t j = 0; j < scale_.size(); ++j) values[j] *= scale_[j];
}

Row<double> RowMap::apply(const Row<double>& row, double* values, Index* features) const {
  std::size_t size = n_features_;
  if (sparse_ && row.features != nullptr) {
    size = merge_shifts(row, values, features);
  } else {
    shift_dense(row, values);
    if (sparse_) size = tiles<VectorTiles>().compress(values, size, values, features);
  }
  return {values, sparse_ ? features : nullptr, static_cast<Index>(size), dot(values, values, size)};
}

MappedRows::MappedRows(std::span<const Row<double>> source, const RowMap& map)
    : count_(source.size()),
      capacity_(total_capacity(source, map) + 1),
      rows_(count_),
      values_(capacity_),
      features_(map.sparse() ? capacity_ : 0) {
  std::size_t used = 0;
  for (std::size_t i = 0; i < count_; ++i) {
    rows_[i] = map.apply(source[i], values_.data() + used, map.sparse() ? &features_[used] : nullptr);
    used += rows_[i].size;
  }
}

NarrowRows::NarrowRows(std::span<const Row<double>> source, double factor)
    : count_(source.size()), rows_(count_), values_(total_size(source) + 1) {
  float* next = values_.data();
  for (std::size_t i = 0; i < count_; next += source[i++].size)
    rows_[i] = scaled_row(source[i], factor, next);
}

}  // namespace hanbetsu::svm
