// The frame around every call that maps rows to results: its checks, and its loop over blocks and threads.
#pragma once

#include <algorithm>
#include <cstddef>

#include "hanbetsu/data.hpp"
#include "model/scorer.hpp"
#include "runtime/parallel.hpp"
#include "runtime/range.hpp"

namespace hanbetsu {

/// Refuses a table that the model cannot score, or an output that does not hold `per_row` values a row.
void check_batch(const ScorerShape& shape, const Table& table, std::size_t output_size, std::size_t per_row);

/// How many neighbouring rows one thread takes at a time.
std::size_t task_rows(std::size_t rows, std::size_t block_rows, double work_per_row);

/// Calls body(Range) for blocks of at most shape.block_rows rows. The cuts may depend on the number of
/// threads, so a row's result must not depend on its neighbours.
template <class Body>
void for_each_block(const ScorerShape& shape, std::size_t rows, const Body& body) {
  const auto run = [&](Range task) {
    for (std::size_t begin = task.begin; begin < task.end; begin += shape.block_rows) {
      body(Range{begin, std::min(task.end, begin + shape.block_rows)});
    }
  };
  // Reading a feature takes about as long as 8 operations, and a class's probability as 30.
  const double work_per_row =
      shape.work_per_row + static_cast<double>(8 * shape.n_features + 30 * shape.n_classes);
  if (rows <= 1 || work_per_row * static_cast<double>(rows) < parallel_work) {
    run(Range{0, rows});
  } else {
    parallel_blocks(rows, task_rows(rows, shape.block_rows, work_per_row), work_per_row, run);
  }
}

}  // namespace hanbetsu
