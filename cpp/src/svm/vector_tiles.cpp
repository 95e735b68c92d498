#include "svm/vector_tiles.hpp"

#include "runtime/simd.hpp"
#include "svm/scramble.hpp"

namespace hanbetsu {
namespace svm {
namespace {

using V = Vec<double>;
constexpr std::size_t width = lanes<double>;
// Enough to cover the latency of a multiply-add, and no more streams than the prefetchers follow.
constexpr std::size_t shared_rows = 8;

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

// Dense rows go several at a time, and share each vector of the other operand.
template <std::size_t Rows>
void project_dense(const Row<double>* rows, std::size_t count, const double* vector, double* out) {
  std::size_t i = 0;
  for (; i + Rows <= count; i += Rows) {
    const std::size_t size = rows[i].size;
    V sums[Rows] = {};
    std::size_t k = 0;
    for (; k + width <= size; k += width) {
      unroll<Rows>([&](auto r) { sums[r] = fma(load(rows[i + r].values + k), load(vector + k), sums[r]); });
    }
    double totals[Rows];
    unroll<Rows>([&](auto r) { totals[r] = sum_of(sums[r]); });
    for (std::size_t left = size % width; left > 0; --left, ++k) {
      unroll<Rows>([&](auto r) { totals[r] += rows[i + r].values[k] * vector[k]; });
    }
    unroll<Rows>([&](auto r) { out[i + r] = totals[r]; });
  }
  if constexpr (Rows > 1) project_dense<1>(rows + i, count - i, vector, out + i);
}

void project_rows(const Row<double>* rows, std::size_t count, const double* vector, double* out) {
  if (count > 0 && rows[0].features == nullptr) {
    project_dense<shared_rows>(rows, count, vector, out);
    return;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const Row<double>& row = rows[i];
    constexpr std::size_t chains = 4;  // Hides the latency of an addition.
    double sums[chains] = {};
    std::size_t k = 0;
    for (; k + chains <= row.size; k += chains)
      unroll<chains>([&](auto s) { sums[s] += row.values[k + s] * vector[row.features[k + s]]; });
    for (; k < row.size; ++k) sums[0] += row.values[k] * vector[row.features[k]];
    out[i] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
}

template <std::size_t Rows>
void add_dense(const Row<double>* rows, std::size_t count, const double* factors, double* __restrict sum) {
  std::size_t i = 0;
  for (; i + Rows <= count; i += Rows) {
    const std::size_t size = rows[i].size;
    const double* values[Rows];
    V spread[Rows];
    unroll<Rows>([&](auto r) {
      values[r] = rows[i + r].values;
      spread[r] = broadcast(factors[i + r]);
    });
    std::size_t k = 0;
    for (; k + width <= size; k += width) {
      V terms{};
      unroll<Rows>([&](auto r) { terms = fma(spread[r], load(values[r] + k), terms); });
      store(sum + k, load(sum + k) + terms);
    }
    for (std::size_t left = size % width; left > 0; --left, ++k) {
      double terms = 0;
      unroll<Rows>([&](auto r) { terms += spread[r][0] * values[r][k]; });
      sum[k] += terms;
    }
  }
  if constexpr (Rows > 1) add_dense<1>(rows + i, count - i, factors + i, sum);
}

void add_rows(const Row<double>* rows, std::size_t count, const double* factors, double* sum) {
  if (count > 0 && rows[0].features == nullptr) {
    add_dense<shared_rows>(rows, count, factors, sum);
    return;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const Row<double>& row = rows[i];
    const double factor = factors[i];
    for (std::size_t k = 0; k < row.size; ++k) sum[row.features[k]] += factor * row.values[k];
  }
}

void add_moments(const Row<double>& row, double share, double* __restrict sums, double* __restrict squares,
                 double* __restrict reach) {
  const auto add = [&](std::size_t feature, double value) {
    const double size = __builtin_fabs(value);
    sums[feature] += share * value;
    squares[feature] += share * value * value;
    reach[feature] = size > reach[feature] ? size : reach[feature];
  };
  if (row.features == nullptr) {
    for (std::size_t k = 0; k < row.size; ++k) add(k, row.values[k]);
  } else {
    for (std::size_t k = 0; k < row.size; ++k) add(row.features[k], row.values[k]);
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

std::size_t first_apart(const double* a, const double* b, double allowance, const double* floors,
                        double factor, std::size_t size) {
  const auto size_of = [](V x) { return max(x, -x); };
  for (std::size_t k = 0; k < size; k += width) {
    const V room = allowance * (size_of(load(a + k)) + factor * load(floors + k));
    if (const unsigned apart = mask_bits(size_of(load(a + k) - load(b + k)) > room); apart != 0) {
      const std::size_t first = k + static_cast<std::size_t>(__builtin_ctz(apart));
      return first < size ? first : size;
    }
  }
  return size;
}

// Zeros add nothing. The features' factors are odd, and none is a small multiple of another, as the bits of
// -2 are of those of 2.
std::uint64_t hash(const Row<double>& row) {
  const auto term = [](std::uint64_t feature, double value) {
    const auto bits = __builtin_bit_cast(std::uint64_t, value + 0.0);
    return scramble((bits ^ (bits >> 32)) * (feature * 0xC2B2AE3D27D4EB4EU + 0x165667B19E3779F9U));
  };
  std::uint64_t sum = 0;
  if (row.features == nullptr) {
    for (std::size_t k = 0; k < row.size; ++k) sum += term(k, row.values[k]);
  } else {
    for (std::size_t k = 0; k < row.size; ++k) sum += term(row.features[k], row.values[k]);
  }
  return sum;
}

}  // namespace
}  // namespace svm

template <>
const svm::VectorTiles& tiles_for<svm::VectorTiles, ThisIsa>() {
  static constexpr svm::VectorTiles table{svm::add_scaled,  svm::rotate,   svm::project_rows, svm::add_rows,
                                          svm::add_moments, svm::compress, svm::first_apart,  svm::hash};
  return table;
}

}  // namespace hanbetsu
