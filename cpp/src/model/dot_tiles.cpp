#include "model/dot_tiles.hpp"

#include "runtime/simd.hpp"

namespace hanbetsu {
namespace {

using V = Vec<double>;
constexpr std::size_t width = lanes<double>;

// How far ahead to ask for memory, in all: enough to cover its latency.
constexpr std::size_t lead_bytes = 8192;

// The last vector's coefficients, with 0 for the features that the one before has taken.
V last_coefficients(const DotForm& form) {
  const auto repeated = static_cast<double>(round_up(form.features, width) - form.features);
  return lane_numbers<double>() < repeated ? V{} : load(form.coefficients + form.features - width);
}

// Lane s of the result is the sum of the lanes of sums[s], added as sum_of adds them.
template <std::size_t Distance = width / 2>
[[gnu::always_inline]] inline V sum_each(V (&sums)[width]) {
  unroll<Distance>([&](auto s) {
    sums[s] = shuffle<transposed_lane<width, Distance, false>>(sums[s], sums[s + Distance]) +
              shuffle<transposed_lane<width, Distance, true>>(sums[s], sums[s + Distance]);
  });
  if constexpr (Distance > 1) return sum_each<Distance / 2>(sums);
  return sums[0];
}

// The lanes of Rows rows. It calls ask(row, feature) beside each load.
template <class T, std::size_t Rows, class Ask>
[[gnu::always_inline]] inline void add_rows(const DotForm& form, V last, const T* x, std::size_t stride,
                                            V (&sums)[Rows], const Ask& ask) {
  const auto add = [&](std::size_t j, std::size_t first, V coefficients) {
    const V centre = load(form.centre + first);
    unroll<Rows>([&](auto s) {
      ask(s, j);
      sums[s] = fma(load_as<double>(x + s * stride + first) - centre, coefficients, sums[s]);
    });
  };
  std::size_t j = 0;
  for (; j + width < form.features; j += width) add(j, j, load(form.coefficients + j));
  add(j, form.features - width, last);
}

template <class T>
[[gnu::flatten]] bool by_rows(const DotForm& job, const void* first_row, std::size_t stride, std::size_t rows,
                              double* out) {
  const DotForm form = job;
  const V last = last_coefficients(form);
  // The processor does not foresee many short streams, so the loads ask for a later group. Memory is fastest
  // if they ask in order, which they can unless the rows lie apart.
  const std::size_t lead = round_up(lead_bytes / sizeof(T), width * stride);
  const bool in_order = stride <= round_up(form.features, width);
  const T* x = static_cast<const T*>(first_row);
  V checks{};
  std::size_t i = 0;
  for (; i + width <= rows; i += width, x += width * stride) {
    V sums[width] = {};
    add_rows(form, last, x, stride, sums, [&](std::size_t s, std::size_t j) {
      constexpr std::size_t per_line = cache_line / (width * sizeof(T));
      if (in_order && s % per_line == 0) prefetch<Cache::second>(x + lead + s * width + j * width);
      if (!in_order) prefetch<Cache::second>(x + lead + s * stride + j);
    });
    const V values = form.constant + sum_each(sums);
    store(out + i, values);
    checks += values * 0.0;
  }
  for (; i < rows; ++i, x += stride) {
    V sums[1] = {};
    add_rows(form, last, x, stride, sums, [](std::size_t, std::size_t) {});
    out[i] = form.constant + sum_of(sums[0]);
    checks += out[i] * 0.0;
  }
  return sum_of(checks) == 0;
}

// The lanes, in an order that makes neighbours of those that sum_of adds first.
constexpr std::size_t lane_at(std::size_t turn) {
  std::size_t lane = 0;
  for (std::size_t bit = 1; bit < width; bit *= 2) lane = 2 * lane + ((turn & bit) != 0 ? 1 : 0);
  return lane;
}

// Some features of one lane.
struct Group {
  std::size_t turn = 0;
  std::size_t vector = 0;  // The first one's.
  std::size_t count = 0;
  std::size_t features[dot_group] = {};
  bool ends_lane = true;

  Group(std::size_t all, std::size_t own_turn, std::size_t first) : turn(own_turn), vector(first) {
    const std::size_t lane = lane_at(turn);
    const std::size_t whole = all / width;
    const std::size_t vectors = whole + (lane + all % width >= width ? 1 : 0);
    for (; count < dot_group && first < vectors; ++first)
      features[count++] = (first < whole ? first * width : all - width) + lane;
    ends_lane = first == vectors;
  }
};

// Adds the group to `sums`, and `earlier` partial sums too. Meanwhile it asks for the next group.
template <class T, std::size_t Count, std::size_t Ahead>
void add_group(const DotForm& form, const DotColumns job, const Group& group, const Group& next,
               std::size_t earlier, double* sums) {
  const T* x[Count];
  const T* ahead[Ahead];
  V centre[Count];
  V coefficients[Count];
  unroll<Count>([&](auto s) {
    const std::size_t j = group.features[s];
    double* const copy = job.room + (dot_partial_sums + s) * job.rows;
    if (!job.in_place[j]) job.copy(job.source, j, copy);
    x[s] = static_cast<const T*>(job.in_place[j] ? job.starts[j] : copy);
    centre[s] = broadcast(form.centre[j]);
    coefficients[s] = broadcast(form.coefficients[j]);
  });
  unroll<Ahead>([&](auto s) {
    ahead[s] = static_cast<const T*>(job.starts[next.features[s]]) + (next.turn == width ? job.rows : 0);
  });
  const bool starts_lane = group.vector == 0;
  for (std::size_t i = 0; i < job.rows; i += width) {
    V sum = starts_lane ? V{} : load(sums + i);
    unroll<Ahead>([&](auto s) { prefetch(ahead[s] + i); });
    unroll<Count>([&](auto s) { sum = fma(load_as<double>(x[s] + i) - centre[s], coefficients[s], sum); });
    unroll<dot_partial_sums>([&](auto n) {
      if (n < earlier) sum += load(job.room + n * job.rows + i);
    });
    store(sums + i, sum);
  }
}

// Columns are read a few at a time in long runs, so the lanes take turns. Partial sum n holds 2^n of them.
template <class T>
[[gnu::flatten]] bool by_columns(const DotForm& form, const DotColumns& job, double* out) {
  const std::size_t rows = job.rows;
  for (Group group(form.features, 0, 0); group.turn < width;) {
    const Group next(form.features, group.turn + (group.ends_lane ? 1 : 0),
                     group.ends_lane ? 0 : group.vector + group.count);
    const auto level = static_cast<std::size_t>(__builtin_ctzll(group.turn + 1));
    with_constant<dot_group>(group.count, [&](auto count) {
      with_constant<dot_group>(next.count, [&](auto ahead) {
        add_group<T, count, ahead>(form, job, group, next, group.ends_lane ? level : 0,
                                   group.turn + 1 == width ? out : job.room + level * rows);
      });
    });
    group = next;
  }
  V checks{};
  for (std::size_t i = 0; i < rows; i += width) {
    const V values = form.constant + load(out + i);
    store(out + i, values);
    checks += values * 0.0;
  }
  return sum_of(checks) == 0;
}

}  // namespace

template <>
const DotTiles& tiles_for<DotTiles, ThisIsa>() {
  static constexpr DotTiles table{{by_rows<double>, by_columns<double>}, {by_rows<float>, by_columns<float>}};
  return table;
}

}  // namespace hanbetsu
