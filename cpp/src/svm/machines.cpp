#include "svm/machines.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "model/linear_forms.hpp"

namespace hanbetsu::svm {
namespace {

// For so few linear machines, finding a row's zeros costs more than it saves.
constexpr std::size_t always_dense_pairs = 128;
// Fewer rows do not repay making the screen, nor a second pass over the support vectors.
constexpr std::size_t least_screened_rows = 24;

}  // namespace

Machines::Machines(SvmSolution solution)
    : solution_(std::move(solution)),
      pairs_(class_pairs(solution_.support_counts.size())),
      shape_{solution_.kernel, solution_.gamma, solution_.coef0, solution_.degree},
      map_(solution_.centre.size(), solution_.centre, solution_.scale),
      work_per_row_(static_cast<double>(20 * pairs_.size())) {
  const bool dense =
      is_linear() && pairs_.size() <= always_dense_pairs && solution_.support_vectors.row_starts.empty();
  const double row_size = solution_.kernel == Kernel::precomputed || dense
                              ? 0
                              : choose_storage(solution_.support_vectors.view(), map_);
  if (!is_linear()) {
    const auto sums = static_cast<double>(solution_.support_counts.size() - 1);
    work_per_row_ += static_cast<double>(solution_.support.size()) * (2 * (sums + row_size) + 32);
    return;
  }
  RowMap scaled(map_.n_features(), {}, map_.sparse() ? std::span<const double>() : solution_.scale);
  scaled.set_sparse(map_.sparse());
  weights_ = read_points(solution_.weights.view(), scaled);
  if (map_.sparse()) weight_panel_.emplace(weights_.rows, weights_.n_features);
  work_per_row_ += static_cast<double>(pairs_.size()) * (2 * mean_size<double>(weights_.rows) + 32);
}

const Expansion<double>& Machines::expansion() const {
  return expansion_.get([&] { return Expansion<double>(solution_, map_, shape_); });
}

void Machines::prepare() const {
  if (!is_linear()) std::ignore = expansion();
}

void Machines::start(double* out, std::size_t stride) const {
  for (std::size_t p = 0; p < pairs_.size(); ++p)
    std::fill_n(out + p * stride, stride, solution_.intercepts[p]);
}

void Machines::add_sparse_linear(std::span<const Row<double>> rows, double* out, std::size_t stride) const {
  weight_panel_->for_each_tile(shape_, rows, [&](Tile<double> tile, std::size_t top, std::size_t first) {
    for (std::size_t c = 0; c < tile.columns; ++c) {
      for (std::size_t r = 0; r < tile.rows; ++r)
        out[(first + c) * stride + top + r] += tile.values[r * tile.stride + c];
    }
  });
}

void Machines::decide(const Table& table, Range range, double* out, std::size_t stride) const {
  if (is_linear() && !weight_panel_) {
    linear_forms({weights_.dense.data(), pairs_.size(), weights_.n_features}, solution_.intercepts.data(),
                 solution_.centre.data(), table, range, {out, stride});
    return;
  }
  start(out, stride);
  const TableRows given(table, range);
  if (solution_.kernel == Kernel::precomputed) {
    expansion().add(given.rows(), out, nullptr, stride);
    return;
  }
  const MappedRows mapped(given.rows(), map_);
  if (!is_linear()) {
    expansion().add(mapped.rows(), out, nullptr, stride);
  } else {
    add_sparse_linear(mapped.rows(), out, stride);
  }
}

const Screen* Machines::screen() const {
  if (!screen_claimed_.test() && !screen_claimed_.test_and_set()) {
    try {
      screen_ = Screen::make(solution_, map_);
    } catch (...) {
      screen_claimed_.clear();
      throw;
    }
    ready_screen_ = screen_.get();
  }
  return ready_screen_;
}

void Machines::decide_winner(const Table& table, Range range, double* out, std::size_t stride) const {
  const Screen* const rough = !is_linear() && range.size() >= least_screened_rows ? screen() : nullptr;
  if (rough == nullptr) {
    decide(table, range, out, stride);
    return;
  }
  const TableRows given(table, range);
  const MappedRows mapped(given.rows(), map_);
  const Scratch<Index> doubtful(range.size());
  start(out, stride);
  const std::size_t count = rough->add(mapped.rows(), out, stride, doubtful.data());

  const Scratch<Row<double>> rows(range.size());
  const Scratch<double> exact(pairs_.size() * stride);
  if (count == 0) return;
  for (std::size_t k = 0; k < count; ++k) rows[k] = mapped.rows()[doubtful[k]];
  start(exact.data(), count);
  expansion().add({rows.data(), count}, exact.data(), nullptr, count);
  for (std::size_t p = 0; p < pairs_.size(); ++p) {
    for (std::size_t k = 0; k < count; ++k) out[p * stride + doubtful[k]] = exact[p * count + k];
  }
}

}  // namespace hanbetsu::svm
