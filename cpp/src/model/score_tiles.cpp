// With s_k a row's class scores and m the largest, p_k = exp(s_k - m) / sum_j exp(s_j - m).
//
// Lanes are rows and never meet, so a row gets the same bits wherever it stands in a batch.
#include "model/score_tiles.hpp"

#include "runtime/simd.hpp"
#include "runtime/simd_math.hpp"

namespace hanbetsu {
namespace {

using V = Vec<double>;
constexpr std::size_t width = lanes<double>;

// Calls body(r) for the first row of each vector of rows.
template <class Body>
[[gnu::always_inline]] inline void along_rows(ScoreBlock block, const Body& body) {
  for (std::size_t r = 0; r < block.rows; r += width) body(r);
}

// Calls body(x, r, count) with room for `count` vectors of rows from r on. They advance in step, which hides
// the latency of `exp`.
template <std::size_t Count = vector_registers / 8 + 2, class Body>
[[gnu::always_inline]] inline void along_groups(ScoreBlock block, const Body& body, std::size_t r = 0) {
  for (; r + (Count - 1) * width < block.rows; r += Count * width) {
    V x[Count];
    body(x, r, std::integral_constant<std::size_t, Count>{});
  }
  if constexpr (Count > 1) along_groups<Count / 2>(block, body, r);
}

// log(1 + x) for x >= 0. With 1 + x = 2^e (1 + f) and s = f / (2 + f), it is e log 2 + 2 atanh(s).
V log_one_plus(V x) {
  using Unsigned = Vec<std::uint64_t>;
  constexpr double root_two = 1.4142135623730951;
  constexpr double log_two = 0.6931471805599453;
  constexpr double unit_step = 0x1p52;  // An integer put in this number's lowest bits is added to it.
  const Unsigned biased = (Unsigned)((1.0 + x) * root_two) >> 52;
  const V e = (V)(biased | (Unsigned)broadcast(unit_step)) - (unit_step + 1023);
  const V power = (V)(biased << 52);
  const V s = (x - (power - 1.0)) / (x + (power + 1.0));
  const V series = polynomial(s * s, {2.0 / 21, 2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13, 2.0 / 11, 2.0 / 9,
                                      2.0 / 7, 2.0 / 5, 2.0 / 3, 2.0});
  return fma(s, series, e * log_two);
}

// A value that is too low makes its row's best NaN, which `max` then keeps.
[[gnu::flatten]] std::size_t first_fault(const ScoreBlock block, double lowest, double highest,
                                         double lowest_best) {
  std::size_t first = block.rows;
  along_groups(block, [&](auto& best, std::size_t r, auto count) {
    unroll<count>([&](auto v) { best[v] = broadcast(lowest); });
    for (std::size_t k = 0; k < block.values; ++k) {
      unroll<count>([&](auto v) {
        const V value = load(block.data + k * block.stride + r + v * width);
        best[v] = value >= lowest ? max(value, best[v]) : broadcast(__builtin_nan(""));
      });
    }
    unroll<count>([&](auto v) {
      const unsigned faults =
          mask_bits(min(broadcast(highest), max(broadcast(lowest_best), best[v])) != best[v]);
      if (faults == 0) [[likely]]
        return;
      const std::size_t row = r + v * width + static_cast<std::size_t>(__builtin_ctz(faults));
      if (row < first) first = row;
    });
  });
  return first;
}

template <std::size_t Count>
[[gnu::always_inline]] inline void find_largest(ScoreBlock block, std::size_t r, V (&largest)[Count]) {
  unroll<Count>([&](auto v) { largest[v] = load(block.data + r + v * width); });
  for (std::size_t k = 1; k < block.values; ++k) {
    unroll<Count>(
        [&](auto v) { largest[v] = max(largest[v], load(block.data + k * block.stride + r + v * width)); });
  }
}

// Memory is idle during the softmax, so that is when to fetch the lines that will hold its results.
template <std::size_t Vectors>
[[gnu::always_inline]] inline void fetch_for_writing(const double*& destination) {
  prefetch<Cache::second, Vectors * width>(destination);
  destination += Vectors * width;
}

// The larger of two scores has exp(0) = 1, so one `exp` serves.
[[gnu::flatten]] void softmax_of_two(const ScoreBlock block, const double* destination) {
  double* const first = block.data;
  double* const second = block.data + block.stride;
  along_groups(block, [&](auto& odds, std::size_t r, auto count) {
    const auto lead = [&](std::size_t v) {
      return load(second + r + v * width) - load(first + r + v * width);
    };
    unroll<count>([&](auto v) { odds[v] = min(lead(v), -lead(v)); });
    exp_nonpositive(odds);
    unroll<count>([&](auto v) {
      fetch_for_writing<2>(destination);
      const auto leads = lead(v) > 0;
      const V larger = 1.0 / (1.0 + odds[v]);
      const V smaller = odds[v] * larger;
      store(first + r + v * width, leads ? smaller : larger);
      store(second + r + v * width, leads ? larger : smaller);
    });
  });
}

[[gnu::flatten]] void softmax(const ScoreBlock block, const double* destination) {
  if (block.values == 2) {
    softmax_of_two(block, destination);
    return;
  }
  along_groups(block, [&](auto& odds, std::size_t r, auto count) {
    V largest[count];
    V totals[count] = {};
    find_largest(block, r, largest);
    for (std::size_t k = 0; k < block.values; ++k) {
      double* const at = block.data + k * block.stride + r;
      fetch_for_writing<count>(destination);
      unroll<count>([&](auto v) { odds[v] = load(at + v * width) - largest[v]; });
      exp_nonpositive(odds);
      unroll<count>([&](auto v) {
        store(at + v * width, odds[v]);
        totals[v] += odds[v];
      });
    }
    unroll<count>([&](auto v) { totals[v] = 1.0 / totals[v]; });
    for (std::size_t k = 0; k < block.values; ++k) {
      double* const at = block.data + k * block.stride + r;
      unroll<count>([&](auto v) { store(at + v * width, load(at + v * width) * totals[v]); });
    }
  });
}

// The best class's term stays out of the sum, so that a log probability of -1e-30 is not rounded to 0.
[[gnu::flatten]] void log_softmax(const ScoreBlock block, const double* destination) {
  along_groups<3>(block, [&](auto& odds, std::size_t r, auto count) {
    V largest[count];
    V below[count] = {};
    V ties[count] = {};
    find_largest(block, r, largest);
    for (std::size_t k = 0; k < block.values; ++k) {
      double* const at = block.data + k * block.stride + r;
      fetch_for_writing<count>(destination);
      unroll<count>([&](auto v) { store(at + v * width, odds[v] = load(at + v * width) - largest[v]); });
      exp_nonpositive(odds);
      unroll<count>([&](auto v) {
        const auto trails = load(at + v * width) < 0;
        below[v] += trails ? odds[v] : V{};
        ties[v] += trails ? V{} : broadcast(1.0);
      });
    }
    unroll<count>([&](auto v) { below[v] = log_one_plus(below[v] + (ties[v] - 1.0)); });
    for (std::size_t k = 0; k < block.values; ++k) {
      double* const at = block.data + k * block.stride + r;
      unroll<count>([&](auto v) { store(at + v * width, load(at + v * width) - below[v]); });
    }
  });
}

// Writes, for each row, the first class with the highest merit(first row of the vector, class).
template <class Merit>
[[gnu::always_inline]] inline void pick(ScoreBlock block, std::int32_t* classes, const Merit& merit) {
  along_rows(block, [&](std::size_t r) {
    V best = merit(r, 0);
    V chosen{};
    V candidate{};
    for (std::size_t k = 1; k < block.values; ++k) {
      const V value = merit(r, k);
      candidate += 1.0;
      chosen = value > best ? candidate : chosen;
      best = max(value, best);
    }
    const auto indices = __builtin_convertvector(chosen, Vec<std::int32_t, width>);
    if (r + width <= block.rows) {
      store(classes + r, indices);
    } else {
      for (std::size_t i = 0; r + i < block.rows; ++i) classes[r + i] = indices[i];
    }
  });
}

void pick_largest(ScoreBlock block, std::int32_t* classes) {
  pick(block, classes, [&](std::size_t r, std::size_t k) { return load(block.data + k * block.stride + r); });
}

void pick_cheapest(ScoreBlock block, const double* costs, std::int32_t* classes) {
  pick(block, classes, [&](std::size_t r, std::size_t predicted) {
    V expected[1][1] = {};
    accumulate_products(expected, costs + predicted, 0, block.values, block.data + r, block.stride,
                        block.values);
    return -expected[0][0];
  });
}

// Writes values `first` onwards of a vector of rows, a whole vector to each row. With fewer values than
// lanes each store runs into the next row, which is stored after it.
[[gnu::always_inline]] inline void write_square(ScoreBlock block, std::size_t r, std::size_t first,
                                                double* out) {
  V square[width];
  unroll<width>([&](auto s) {
    square[s] = first + s < block.values ? load(block.data + (first + s) * block.stride + r) : V{};
  });
  transpose(square);
  unroll<width>([&](auto s) { store(out + (r + s) * block.values + first, square[s]); });
}

template <std::size_t Half>
constexpr std::size_t interleaved_lane(std::size_t lane) {
  return Half * width / 2 + lane / 2 + lane % 2 * width;
}

// Returns how many rows it wrote: those that whole vectors can cover without passing the end of `out`.
std::size_t write_whole_vectors(ScoreBlock block, double* out) {
  std::size_t r = 0;
  if (block.values == 1) {
    for (; r + width <= block.rows; r += width) store(out + r, load(block.data + r));
  } else if (block.values == 2) {
    for (; r + width <= block.rows; r += width) {
      const V first = load(block.data + r);
      const V second = load(block.data + block.stride + r);
      store(out + 2 * r, shuffle<interleaved_lane<0>>(first, second));
      store(out + 2 * r + width, shuffle<interleaved_lane<1>>(first, second));
    }
  } else if (block.values < width) {
    for (; (r + width - 1) * block.values + width <= block.rows * block.values; r += width) {
      write_square(block, r, 0, out);
    }
  } else {
    for (; r + width <= block.rows; r += width) {
      for (std::size_t v = 0; v + width < block.values; v += width) write_square(block, r, v, out);
      write_square(block, r, block.values - width, out);
    }
  }
  return r;
}

void write_rows(ScoreBlock block, double* out) {
  for (std::size_t r = write_whole_vectors(block, out); r < block.rows; ++r) {
    for (std::size_t v = 0; v < block.values; ++v)
      out[r * block.values + v] = block.data[v * block.stride + r];
  }
}

}  // namespace

template <>
const ScoreTiles& tiles_for<ScoreTiles, ThisIsa>() {
  static constexpr ScoreTiles table{first_fault,  softmax,       log_softmax,
                                    pick_largest, pick_cheapest, write_rows};
  return table;
}

}  // namespace hanbetsu
