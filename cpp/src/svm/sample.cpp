#include "svm/sample.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>

#include "runtime/dispatch.hpp"
#include "runtime/parallel.hpp"
#include "svm/scramble.hpp"
#include "svm/vector_tiles.hpp"

namespace hanbetsu::svm {
namespace {

bool equal(const Row<double>& a, const Row<double>& b) {
  return a.size == b.size && std::equal(a.values, a.values + a.size, b.values) &&
         (a.features == nullptr || std::equal(a.features, a.features + a.size, b.features));
}

struct Key {
  std::uint64_t hash;
  Index row;
};

// Hashes are uniform, so one counting pass on (class, leading bits) leaves only a few keys to compare.
std::vector<Key> sorted_keys(const std::vector<Key>& keys, std::span<const std::int32_t> classes,
                             std::size_t n_classes) {
  const auto bits = static_cast<int>(std::bit_width(keys.size() / n_classes + 1));
  const auto bucket = [&](const Key& key) {
    return static_cast<std::size_t>(classes[key.row]) << bits | key.hash >> (64 - bits);
  };
  std::vector<Index> ends((n_classes << bits) + 1);
  for (const Key& key : keys) ++ends[bucket(key) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Key> sorted(keys.size());
  for (const Key& key : keys) sorted[ends[bucket(key)]++] = key;
  parallel_blocks(ends.size() - 1, 8192, 100, [&](Range buckets) {
    for (std::size_t b = buckets.begin; b < buckets.end; ++b) {
      const Index begin = b == 0 ? 0 : ends[b - 1];
      if (ends[b] - begin < 2) continue;
      std::sort(sorted.begin() + begin, sorted.begin() + ends[b],
                [](const Key& x, const Key& y) { return std::tie(x.hash, x.row) < std::tie(y.hash, y.row); });
    }
  });
  return sorted;
}

}  // namespace

std::vector<Index> Sample::first_rows() const {
  std::vector<Index> first(size());
  for (std::size_t point = 0; point < size(); ++point) first[point] = rows[row_starts[point]];
  return first;
}

std::vector<double> Sample::class_totals() const {
  std::vector<double> totals(n_classes());
  for (std::size_t k = 0; k < totals.size(); ++k) {
    totals[k] = std::accumulate(weights.data() + class_starts[k], weights.data() + class_starts[k + 1], 0.0);
  }
  return totals;
}

Sample make_sample(std::span<const Row<double>> values, std::span<const std::int32_t> classes,
                   std::size_t n_classes, std::span<const double> weights) {
  std::vector<Key> keys;
  keys.reserve(classes.size());
  for (Index row = 0; row < classes.size(); ++row) {
    if (weights.empty() || weights[row] > 0) keys.push_back({scramble(keys.size()), row});
  }
  if (!values.empty()) {
    const double row_size = mean_size(values);
    parallel_blocks(keys.size(), static_cast<std::size_t>(16384 / row_size) + 1, 64 * row_size,
                    [&](Range block) {
                      for (std::size_t i = block.begin; i < block.end; ++i)
                        keys[i].hash = tiles<VectorTiles>().hash(values[keys[i].row]);
                    });
  }
  keys = sorted_keys(keys, classes, n_classes);

  Sample sample{std::vector<std::size_t>(n_classes + 1), {}, {}, std::vector<Index>(keys.size()),
                std::vector<double>(keys.size()),        {}};
  sample.weights.reserve(keys.size());
  sample.row_starts.reserve(keys.size() + 1);
  for (Index i = 0; i < keys.size(); ++i) {
    const Index row = sample.rows[i] = keys[i].row;
    const bool repeat = i > 0 && !values.empty() && keys[i].hash == keys[i - 1].hash &&
                        classes[row] == classes[keys[i - 1].row] &&
                        equal(values[row], values[keys[i - 1].row]);
    if (!repeat) {
      sample.row_starts.push_back(i);
      sample.weights.push_back(0);
      sample.hashes.push_back(keys[i].hash);
      ++sample.class_starts[static_cast<std::size_t>(classes[row]) + 1];
    }
    sample.row_weights[i] = weights.empty() ? 1 : weights[row];
    sample.weights.back() += sample.row_weights[i];
  }
  sample.row_starts.push_back(static_cast<Index>(keys.size()));
  std::partial_sum(sample.class_starts.begin(), sample.class_starts.end(), sample.class_starts.begin());
  return sample;
}

}  // namespace hanbetsu::svm
