// Views of the caller's data. Nothing here owns or changes the numbers that it points to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace hanbetsu {

/// Native byte order, aligned. Booleans are uint8.
enum class Element : std::uint8_t {
  float64,
  float32,
  int64,
  int32,
  int16,
  int8,
  uint64,
  uint32,
  uint16,
  uint8
};

template <class T>
constexpr Element element_of() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8);
  if (std::is_floating_point_v<T>) return sizeof(T) == 8 ? Element::float64 : Element::float32;
  constexpr int halvings = (sizeof(T) <= 4) + (sizeof(T) <= 2) + (sizeof(T) == 1);
  return static_cast<Element>(static_cast<int>(std::is_signed_v<T> ? Element::int64 : Element::uint64) +
                              halvings);
}

/// A sequence of numbers of one type.
struct Column {
  const void* data = nullptr;
  Element element = Element::float64;
  std::size_t size = 0;
  std::ptrdiff_t stride = 1;  ///< In elements.

  template <class T>
  static Column of(const T* data, std::size_t size) {
    return {data, element_of<T>(), size, 1};
  }
};

/// Rows of features: a strided array, separate columns (a data frame), or compressed sparse rows.
struct Table {
  enum class Layout : std::uint8_t { strided, columns, sparse };

  Layout layout = Layout::strided;
  std::size_t rows = 0;
  std::size_t features = 0;

  // Layout::strided. Strides are in elements.
  const void* data = nullptr;
  Element element = Element::float64;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t feature_stride = 1;

  // Layout::columns: one Column of `rows` values per feature.
  std::span<const Column> columns = {};

  // Layout::sparse: row i holds entries row_starts[i] to row_starts[i + 1]. Repeated entries add up.
  std::span<const std::int64_t> row_starts = {};
  std::span<const std::int32_t> entry_features = {};
  std::span<const double> entry_values = {};

  template <class T>
  static Table row_major(const T* data, std::size_t rows, std::size_t features) {
    return {Layout::strided, rows, features, data, element_of<T>(), static_cast<std::ptrdiff_t>(features), 1};
  }

  template <class T>
  static Table column_major(const T* data, std::size_t rows, std::size_t features) {
    return {Layout::strided, rows, features, data, element_of<T>(), 1, static_cast<std::ptrdiff_t>(rows)};
  }
};

/// Throws InvalidInput, naming the row and column, if a value is NaN or infinite.
void check_finite(const Table& table);

/// The names that travel with a model, as UTF-8 text.
struct Schema {
  std::vector<std::string> class_labels = {};   ///< One per class, or none: classes are then 0, 1, ...
  std::vector<std::string> feature_names = {};  ///< One per feature, or none.
  std::string metadata = {};  ///< The caller's own; Python keeps label types and parameters.

  [[nodiscard]] std::string class_label(std::size_t index) const {
    return index < class_labels.size() ? class_labels[index] : std::to_string(index);
  }
};

/// Labelled rows to fit on.
struct Dataset {
  Table table;
  std::span<const std::int32_t> classes;  ///< One per row, from 0 to n_classes - 1.
  std::size_t n_classes = 0;
  std::span<const double> weights = {};  ///< One per row, or none. Weight k equals k copies of the row.
  Schema schema = {};

  [[nodiscard]] double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
};

}  // namespace hanbetsu
