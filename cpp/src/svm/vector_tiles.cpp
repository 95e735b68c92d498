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

// The entries go in pairs, which saves a third of the loads. A gather instruction would be slower.
double project_sparse(const Row<double>& row, const Row<double>& later, const double* vector) {
  using Pair = Vec<double, 2>;
  constexpr std::size_t chains = 4;  // Hides the latency of an addition.
  Pair sums[chains] = {};
  std::size_t k = 0;
  for (; k + 2 * chains <= row.size; k += 2 * chains) {
    prefetch(later.values + k);
    prefetch(later.features + k);
    unroll<chains>([&](auto s) {
      const auto two = reinterpret_cast<const Unaligned<std::uint64_t>*>(row.features + k + 2 * s)->vector;
      const Pair values = reinterpret_cast<const Unaligned<Pair>*>(row.values + k + 2 * s)->vector;
      sums[s] += values * Pair{vector[static_cast<Index>(two)], vector[two >> 32]};
    });
  }
  const Pair both = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  double sum = both[0] + both[1];
  for (; k < row.size; ++k) sum += row.values[k] * vector[row.features[k]];
  return sum;
}

void project_rows(const Row<double>* rows, std::size_t count, const double* vector, double* out) {
  if (count > 0 && rows[0].features == nullptr) {
    project_dense<shared_rows>(rows, count, vector, out);
    return;
  }
  for (std::size_t i = 0; i < count; ++i)
    out[i] = project_sparse(rows[i], rows[i + 2 < count ? i + 2 : i], vector);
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

// Takes Rows rows at a time while they last, then one. Only dense rows go together.
template <std::size_t Rows>
void add_row_moments(const Row<double>* rows, std::size_t count, const double* weights, double total,
                     double* __restrict sums, double* __restrict squares, double* __restrict reach) {
  for (; count >= Rows && (Rows == 1 || rows->features == nullptr);
       count -= Rows, rows += Rows, weights += Rows) {
    const double* values[Rows];
    double shares[Rows];
    unroll<Rows>([&](auto r) {
      values[r] = rows[r].values;
      shares[r] = weights[r] / total;
    });
    const auto add = [&](std::size_t feature, std::size_t k) {
      unroll<Rows>([&](auto r) {
        const double value = values[r][k];
        sums[feature] += shares[r] * value;
        squares[feature] += shares[r] * value * value;
        reach[feature] = __builtin_fabs(value) > reach[feature] ? __builtin_fabs(value) : reach[feature];
      });
    };
    const std::size_t size = rows->size;
    if (rows->features == nullptr) {
      std::size_t k = 0;
      for (; k + width <= size; k += width) {
        V sum = load(sums + k);
        V square = load(squares + k);
        V largest = load(reach + k);
        unroll<Rows>([&](auto r) {
          const V value = load(values[r] + k);
          sum += shares[r] * value;
          square += shares[r] * value * value;
          largest = max(max(value, -value), largest);
        });
        store(sums + k, sum);
        store(squares + k, square);
        store(reach + k, largest);
      }
      for (; k < size; ++k) add(k, k);
    } else {
      for (std::size_t k = 0; k < size; ++k) add(rows->features[k], k);
    }
  }
  if constexpr (Rows > 1) add_row_moments<1>(rows, count, weights, total, sums, squares, reach);
}

void add_moments(const Row<double>* rows, std::size_t count, const double* weights, double total,
                 ColumnSums to) {
  add_row_moments<4>(rows, count, weights, total, to.sums, to.squares, to.reach);
}

void count_nonzeros(const Row<double>& given, std::uint8_t* __restrict counts) {
  const Row<double> row = given;
  if (row.features == nullptr) {
    for (std::size_t k = 0; k < row.size; ++k) counts[k] += static_cast<std::uint8_t>(row.values[k] != 0);
  } else {
    for (std::size_t k = 0; k < row.size; ++k)
      counts[row.features[k]] += static_cast<std::uint8_t>(row.values[k] != 0);
  }
}

// Whole lines are compared at once, with no branch.
void select_middle(double* lines, std::size_t count, std::size_t columns) {
  for (std::size_t last = count - 1; last >= count / 2 && last > 0; --last) {
    double* const largest = lines + last * columns;
    for (double* line = lines; line < largest; line += columns) {
      for (std::size_t j = 0; j < columns; ++j) {
        const double a = line[j];
        const double b = largest[j];
        line[j] = a < b ? a : b;
        largest[j] = a > b ? a : b;
      }
    }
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
  static constexpr svm::VectorTiles table{
      svm::rotate,         svm::project_rows,  svm::add_rows, svm::add_moments,
      svm::count_nonzeros, svm::select_middle, svm::compress, svm::hash};
  return table;
}

}  // namespace hanbetsu
