// The rows of wide data, stored a strip of features at a time: every pass over them goes strip by strip.
#pragma once

#include <cstddef>

#include "runtime/matrix.hpp"
#include "runtime/parallel.hpp"

namespace hanbetsu {

class Strips {
 public:
  Strips() = default;
  /// Uninitialised. Each strip is one run of memory, and its rows are padded to width().
  Strips(std::size_t rows, std::size_t features, bool single);
  /// Takes the matrix over as it lies.
  explicit Strips(Matrix matrix);

  [[nodiscard]] Strips copy() const;

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t count() const { return divide_up(features_, width_); }
  /// It depends on the number of features alone, and is at most panel_depth.
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] Range features(std::size_t strip) const {
    return {strip * width_, std::min(features_, (strip + 1) * width_)};
  }
  [[nodiscard]] bool is_single() const { return singles_.size() > 0; }

  [[nodiscard]] StridedView<const float> singles(std::size_t strip) const {
    return of(singles_.data(), strip);
  }
  StridedView<float> singles(std::size_t strip) { return of(singles_.data(), strip); }
  [[nodiscard]] ConstMatrixView doubles(std::size_t strip) const { return of(doubles_.row(0), strip); }
  MatrixView doubles(std::size_t strip) { return of(doubles_.row(0), strip); }

 private:
  template <class T>
  StridedView<T> of(T* cells, std::size_t strip) const {
    return {cells + strip * strip_step_, rows_, features(strip).size(), row_step_};
  }

  std::size_t rows_ = 0;
  std::size_t features_ = 0;
  std::size_t width_ = 1;
  std::size_t row_step_ = 0;
  std::size_t strip_step_ = 0;
  Buffer<float> singles_;
  Matrix doubles_;
};

/// Calls body(Range) on the threads, for runs of strips. A run that is being written has pages of its own,
/// and fills them while the system's clearing has left them in cache.
template <class Body>
void for_each_run(const Strips& strips, const Body& body) {
  constexpr std::size_t most_run_cells = 1 << 20;
  constexpr std::size_t least_runs = 16;
  constexpr double work_per_cell = 24;
  const std::size_t cells = (strips.rows() + 1) * strips.width();
  parallel_blocks(strips.count(),
                  std::min(divide_up(strips.count(), least_runs), divide_up(most_run_cells, cells)),
                  work_per_cell * static_cast<double>(cells), body);
}

/// The same, a strip at a time.
template <class Body>
void for_each_strip(const Strips& strips, const Body& body) {
  for_each_run(strips, [&](Range run) {
    for (std::size_t strip = run.begin; strip < run.end; ++strip) body(strip);
  });
}

}  // namespace hanbetsu
