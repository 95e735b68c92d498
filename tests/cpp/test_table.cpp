// Reading blocks of a table. Both arrays end where the block does, so a sanitizer sees any step past them.
#include <doctest/doctest.h>

#include <numeric>
#include <vector>

#include "runtime/table.hpp"

namespace hanbetsu::testing {
namespace {

template <class T>
bool reads_both_ways(std::size_t rows, std::size_t features, bool by_rows) {
  std::vector<T> values(rows * features);
  std::iota(values.begin(), values.end(), T{1});
  std::vector<double> centre(features);
  std::iota(centre.begin(), centre.end(), 0.5);
  const Table table = by_rows ? Table::row_major(values.data(), rows, features)
                              : Table::column_major(values.data(), rows, features);
  std::vector<double> as_rows(values.size());
  std::vector<double> as_columns(values.size());
  read_rows(table, {0, rows}, {0, features}, centre.data(), as_rows.data(), features);
  read_columns(table, {0, rows}, {0, features}, centre.data(), as_columns.data(), rows);

  bool right = true;
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < features; ++j) {
      const double expected = values[by_rows ? i * features + j : j * rows + i] - centre[j];
      right &= as_rows[i * features + j] == expected && as_columns[j * rows + i] == expected;
    }
  }
  return right;
}

TEST_CASE("a table of any small shape is read by rows and by columns") {
  for (std::size_t rows = 1; rows <= 34; ++rows) {
    for (std::size_t features = 1; features <= 34; ++features) {
      INFO(rows, " x ", features);
      for (const bool by_rows : {true, false}) {
        REQUIRE(reads_both_ways<double>(rows, features, by_rows));
        REQUIRE(reads_both_ways<float>(rows, features, by_rows));
      }
    }
  }
}

}  // namespace
}  // namespace hanbetsu::testing
