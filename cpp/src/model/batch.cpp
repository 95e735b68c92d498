#include "model/batch.hpp"

#include <array>
#include <string_view>

#include "hanbetsu/runtime.hpp"
#include "runtime/checks.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

constexpr std::array<std::string_view, 3> kind_names = {"LinearDiscriminantAnalysis",
                                                        "QuadraticDiscriminantAnalysis", "SVC"};

// About a millisecond: long enough for the prefetcher, and for threads to write to separate pages.
constexpr double most_task_work = 3e7;
// Enough that a thread which starts late, or is put aside, leaves little for the others to wait for.
constexpr std::size_t tasks_per_thread = 8;

}  // namespace

void check_batch(const ScorerShape& shape, const Table& table, std::size_t output_size, std::size_t per_row) {
  if (table.features != shape.n_features) {
    refuse("X has ", table.features, " features, but ", kind_names[static_cast<std::size_t>(shape.kind)],
           " is expecting ", shape.n_features, " features as input. Pass the columns that it was fitted on.");
  }
  check_table(table);
  std::size_t needed = 0;
  if (__builtin_mul_overflow(table.rows, per_row, &needed) || output_size != needed) {
    refuse("The output has room for ", output_size, " values. Give it ", per_row, " for each of the ",
           table.rows, " rows.");
  }
}

std::size_t task_rows(std::size_t rows, std::size_t block_rows, double work_per_row) {
  const auto threads = static_cast<std::size_t>(get_num_threads());
  const auto by_work = static_cast<std::size_t>(most_task_work / work_per_row);
  const std::size_t most = std::max(block_rows, std::min(by_work, rows / (threads * tasks_per_thread)));
  const std::size_t even = divide_up(rows, round_up(divide_up(rows, most), threads));
  return round_up(even, even > 4 * block_rows ? block_rows : max_lanes<double>);
}

}  // namespace hanbetsu
