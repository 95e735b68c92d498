#include "runtime/checks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"
#include "runtime/refuse.hpp"
#include "runtime/table.hpp"

namespace hanbetsu {
namespace {

// Neighbouring rows often share a class. Spreading them over several tallies keeps the additions independent.
constexpr std::size_t tallies = 4;
constexpr std::size_t least_block_rows = 1 << 16;
constexpr double work_per_label = 8;

[[noreturn]] void refuse_class(std::size_t row, std::int32_t k, std::size_t n_classes) {
  refuse("Row ", row, " has class ", k, ". Classes must be from 0 to ", n_classes - 1, ".");
}

template <class Total, class Weight>
std::vector<double> class_totals(const Dataset& data, Range rows, const Weight& weight) {
  const std::int32_t* const classes = data.classes.data();
  const std::size_t n_classes = data.n_classes;
  std::vector<Total> totals(tallies * n_classes);
  const auto add = [&](std::size_t i, std::size_t tally) {
    const auto k = static_cast<std::size_t>(classes[i]);
    if (k >= n_classes) refuse_class(i, classes[i], n_classes);
    totals[k * tallies + tally] += weight(i);
  };
  std::size_t i = rows.begin;
  for (; i + tallies <= rows.end; i += tallies) {
#pragma GCC unroll 4
    for (std::size_t tally = 0; tally < tallies; ++tally) add(i + tally, tally);
  }
  for (; i < rows.end; ++i) add(i, i % tallies);
  return {totals.begin(), totals.end()};
}

std::vector<double> class_totals(const Dataset& data, Range rows) {
  if (data.weights.empty()) return class_totals<std::size_t>(data, rows, [](std::size_t) { return 1U; });
  return class_totals<double>(data, rows, [weights = data.weights](std::size_t i) { return weights[i]; });
}

}  // namespace

bool all_finite(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

void check_table(const Table& table) {
  if (table.layout == Table::Layout::columns) {
    const auto whole = [&](const Column& column) { return column.size == table.rows; };
    if (table.columns.size() != table.features || !std::ranges::all_of(table.columns, whole)) {
      refuse("X must have ", table.features, " columns of ", table.rows, " values each.");
    }
  } else if (table.layout == Table::Layout::sparse) {
    if (table.row_starts.size() != table.rows + 1)
      refuse("A sparse X needs one row start per row, and one more.");
  } else if (table.data == nullptr && table.rows > 0 && table.features > 0) {
    refuse("X is a null pointer. Pass the address of its first value.");
  }
}

void check_finite(const Table& table) {
  check_table(table);
  parallel_blocks(table.rows, 1024, work_per_label * static_cast<double>(table.features), [&](Range rows) {
    const bool sparse = table.layout == Table::Layout::sparse;
    const Scratch<double> values(sparse ? 0 : table.features);
    for (std::size_t i = rows.begin; i < rows.end; ++i) {
      const Range entries = sparse ? sparse_row(table, i) : Range{};
      for (std::size_t k = entries.begin; k < entries.end; ++k) sparse_entry(table, i, k);
      if (!sparse) read_rows(table, {i, i + 1}, {0, table.features}, nullptr, values.data(), table.features);
    }
  });
}

void check_weights(std::span<const double> weights, std::size_t rows) {
  if (!weights.empty() && weights.size() != rows) {
    refuse("sample_weight has ", weights.size(), " values for ", rows, " rows. Give one weight per row.");
  }
  parallel_blocks(weights.size(), least_block_rows, work_per_label, [&](Range block) {
    for (std::size_t i = block.begin; i < block.end; ++i) {
      if (!(weights[i] >= 0 && std::isfinite(weights[i]))) {
        refuse("sample_weight is ", weights[i], " at row ", i,
               ". Weights must be finite and not negative; use 0 to leave a row out.");
      }
    }
  });
}

std::vector<double> check_dataset(const Dataset& data) {
  const Table& table = data.table;
  check_table(table);
  if (table.rows == 0 || table.features == 0) {
    refuse("Found array with 0 ", table.rows == 0 ? "sample" : "feature", "(s) (shape=(", table.rows, ", ",
           table.features, ")) while a minimum of 1 is required.");
  }
  if (data.classes.size() != table.rows) {
    refuse("X and y have inconsistent numbers of samples: ", table.rows, " rows and ", data.classes.size(),
           " labels. Give one label per row.");
  }
  if (data.n_classes == 0) refuse("n_classes is 0. Set it to the number of classes.");
  check_weights(data.weights, table.rows);

  const std::size_t block = std::max(least_block_rows, 16 * data.n_classes);
  std::vector<std::vector<double>> parts(divide_up(table.rows, block));
  parallel_blocks(table.rows, block, work_per_label,
                  [&](Range rows) { parts[rows.begin / block] = class_totals(data, rows); });
  std::vector<double> totals(data.n_classes);
  for (const std::vector<double>& part : parts) {
    for (std::size_t i = 0; i < part.size(); ++i) totals[i / tallies] += part[i];
  }
  if (!std::isfinite(std::accumulate(totals.begin(), totals.end(), 0.0))) {
    refuse("The sum of sample_weight is too large for float64. Divide the weights by a constant.");
  }
  return totals;
}

void check_class_totals(std::span<const double> totals, const Schema& schema) {
  const auto present = std::ranges::count_if(totals, [](double total) { return total > 0; });
  if (present == 0) refuse("Every sample_weight is zero. Give some rows a weight above zero.");
  if (present == 1) refuse("y holds only one class. A classifier needs rows of at least two classes.");
  for (std::size_t k = 0; k < totals.size(); ++k) {
    if (totals[k] <= 0) {
      refuse("Class ", schema.class_label(k), " has no rows with weight. Add some, or leave the class out.");
    }
  }
}

}  // namespace hanbetsu
