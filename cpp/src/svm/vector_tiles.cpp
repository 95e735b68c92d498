#include "svm/vector_tiles.hpp"

#include "runtime/simd.hpp"

namespace hanbetsu {
namespace svm {
namespace {

using V = Vec<double>;
constexpr std::size_t width = lanes<double>;
// Independent sums, enough to cover the latency of a multiply-add when loads set the pace.
constexpr std::size_t chains = 4;

inline double dot(const double* a, const double* b, std::size_t size) {
  V sums[chains] = {};
  std::size_t i = 0;
  for (; i + chains * width <= size; i += chains * width) {
    unroll<chains>([&](auto c) { sums[c] = fma(load(a + i + c * width), load(b + i + c * width), sums[c]); });
  }
  V total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  for (; i + width <= size; i += width) total = fma(load(a + i), load(b + i), total);
  double sum = sum_of(total);
  for (std::size_t k = 0; k < size % width; ++k) sum += a[i + k] * b[i + k];
  return sum;
}

inline void add_scaled(double factor, const double* x, double* sum, std::size_t size) {
  std::size_t i = 0;
  for (; i + width <= size; i += width) store(sum + i, fma(broadcast(factor), load(x + i), load(sum + i)));
  for (std::size_t k = 0; k < size % width; ++k) sum[i + k] += factor * x[i + k];
}

void rotate(double cosine, double sine, double* __restrict a, double* __restrict b, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) {
    const double first = a[i];
    a[i] = cosine * first + sine * b[i];
    b[i] = cosine * b[i] - sine * first;
  }
}

void project_rows(const Row<double>* rows, std::size_t count, const double* vector, double* out) {
  for (std::size_t i = 0; i < count; ++i) {
    const Row<double>& row = rows[i];
    if (row.features == nullptr) {
      out[i] = dot(row.values, vector, row.size);
      continue;
    }
    double sum = 0;
    for (std::size_t k = 0; k < row.size; ++k) sum += row.values[k] * vector[row.features[k]];
    out[i] = sum;
  }
}

void add_rows(const Row<double>* rows, std::size_t count, const double* factors, double* sum) {
  for (std::size_t i = 0; i < count; ++i) {
    const Row<double>& row = rows[i];
    const double factor = factors[i];
    if (row.features == nullptr) {
      add_scaled(factor, row.values, sum, row.size);
      continue;
    }
    for (std::size_t k = 0; k < row.size; ++k) sum[row.features[k]] += factor * row.values[k];
  }
}

std::size_t compress(const double* values, std::size_t size, double* kept, Index* positions) {
  constexpr std::size_t group = 64;  // One bit each.
  std::size_t count = 0;
  for (std::size_t start = 0; start < size; start += group) {
    const std::size_t length = size - start < group ? size - start : group;
    std::uint64_t present = 0;
    std::size_t i = 0;
    for (; i + width <= length; i += width)
      present |= std::uint64_t{mask_bits(load(values + start + i) != 0)} << i;
    for (; i < length; ++i) present |= static_cast<std::uint64_t>(values[start + i] != 0) << i;
    for (; present != 0; present &= present - 1) {
      const std::size_t position = start + static_cast<std::size_t>(__builtin_ctzll(present));
      kept[count] = values[position];
      positions[count++] = static_cast<Index>(position);
    }
  }
  return count;
}

}  // namespace
}  // namespace svm

template <>
const svm::VectorTiles& tiles_for<svm::VectorTiles, ThisIsa>() {
  static constexpr svm::VectorTiles table{svm::dot,          svm::add_scaled, svm::rotate,
                                          svm::project_rows, svm::add_rows,   svm::compress};
  return table;
}

}  // namespace hanbetsu
