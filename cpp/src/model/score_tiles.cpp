// With s_k a row's class scores and m the largest, p_k = exp(s_k - m) / sum_j exp(s_j - m).
//
// Lanes are rows and never meet, so a row gets the same bits wherever it stands in a batch. The softmax
// passes run along the rows of one class at a time, which keeps the steps of `exp` independent.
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

// Calls body(address, r) for each vector of each value.
template <class Body>
[[gnu::always_inline]] inline void along_values(ScoreBlock block, const Body& body) {
  for (std::size_t v = 0; v < block.values; ++v) {
    along_rows(block, [&](std::size_t r) { body(block.data + v * block.stride + r, r); });
  }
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

std::size_t first_fault(ScoreBlock block, double lowest, double highest, double lowest_best) {
  for (std::size_t r = 0; r < block.rows; r += width) {
    V best = load(block.data + r);
    auto sound = best >= lowest;
    for (std::size_t v = 1; v < block.values; ++v) {
      const V value = load(block.data + v * block.stride + r);
      sound &= value >= lowest;
      best = max(best, value);
    }
    const unsigned faults = mask_bits(~(sound & (best >= lowest_best) & (best <= highest)));
    if (faults != 0) {
      const std::size_t row = r + static_cast<std::size_t>(__builtin_ctz(faults));
      return row < block.rows ? row : block.rows;
    }
  }
  return block.rows;
}

void find_largest(ScoreBlock block, double* largest) {
  along_rows(block, [&](std::size_t r) { store(largest + r, load(block.data + r)); });
  along_values(
      block, [&](const double* at, std::size_t r) { store(largest + r, max(load(largest + r), load(at))); });
}

// The larger of two scores has exp(0) = 1, so one `exp` serves.
void softmax_of_two(ScoreBlock block) {
  double* const first = block.data;
  double* const second = block.data + block.stride;
  along_rows(block, [&](std::size_t r) {
    const V lead = load(second + r) - load(first + r);
    const V odds = exp_nonpositive(min(lead, -lead));
    const V larger = 1.0 / (1.0 + odds);
    const V smaller = odds * larger;
    store(first + r, lead > 0 ? smaller : larger);
    store(second + r, lead > 0 ? larger : smaller);
  });
}

void softmax(ScoreBlock block, double* spare) {
  if (block.values == 2) {
    softmax_of_two(block);
    return;
  }
  double* const largest = spare;
  double* const total = spare + block.stride;
  find_largest(block, largest);
  along_rows(block, [&](std::size_t r) { store(total + r, V{}); });
  along_values(block, [&](double* at, std::size_t r) {
    const V odds = exp_nonpositive(load(at) - load(largest + r));
    store(at, odds);
    store(total + r, load(total + r) + odds);
  });
  along_rows(block, [&](std::size_t r) { store(total + r, 1.0 / load(total + r)); });
  along_values(block, [&](double* at, std::size_t r) { store(at, load(at) * load(total + r)); });
}

// The best class's term stays out of the sum, so that a log probability of -1e-30 is not rounded to 0.
void log_softmax(ScoreBlock block, double* spare) {
  double* const largest = spare;
  double* const others = spare + block.stride;
  find_largest(block, largest);
  along_rows(block, [&](std::size_t r) {
    V below{};
    V ties = broadcast(-1.0);
    for (std::size_t v = 0; v < block.values; ++v) {
      const V gap = load(block.data + v * block.stride + r) - load(largest + r);
      below += gap < 0 ? exp_nonpositive(gap) : V{};
      ties += gap < 0 ? V{} : broadcast(1.0);
    }
    store(others + r, below + ties);
  });
  along_rows(block, [&](std::size_t r) { store(others + r, log_one_plus(load(others + r))); });
  along_values(
      block, [&](double* at, std::size_t r) { store(at, load(at) - load(largest + r) - load(others + r)); });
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
