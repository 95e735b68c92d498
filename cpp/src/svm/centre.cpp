#include "svm/centre.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/dense.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/parallel.hpp"
#include "svm/vector_tiles.hpp"

namespace hanbetsu::svm {
namespace {

constexpr std::size_t median_rows = 31;
constexpr double close_share = 1.0 / 256;

double value_at(const Row<double>& row, Index feature) {
  if (row.features == nullptr) return row.values[feature];
  const Index* found = std::lower_bound(row.features, row.features + row.size, feature);
  return found != row.features + row.size && *found == feature ? row.values[found - row.features] : 0;
}

// Whether a column has more zeros than values close to its median. Centring would then fill in the zeros, and
// save no digits: the column's spread is as large as its offset.
bool is_better_left(const double* column, std::size_t count, std::size_t stride) {
  const double median = column[count / 2 * stride];
  std::size_t zeros = 0;
  std::size_t close = 0;
  for (std::size_t i = 0; i < count; ++i) {
    zeros += column[i * stride] == 0 ? 1 : 0;
    close += std::abs(column[i * stride] - median) <= close_share * std::abs(median) ? 1 : 0;
  }
  return zeros > close && 8 * zeros > count;
}

std::vector<double> medians(std::span<const Row<double>> rows, std::size_t n_features) {
  constexpr std::size_t width = 64;  // Columns at a time, in L1.
  std::vector<std::uint8_t> nonzeros(n_features);
  for (const Row<double>& row : rows) tiles<VectorTiles>().count_nonzeros(row, nonzeros.data());
  std::vector<Index> filled;
  for (Index feature = 0; feature < n_features; ++feature) {
    if (std::size_t{2} * nonzeros[feature] > rows.size()) filled.push_back(feature);
  }
  const bool mostly_zeros =
      3 * std::accumulate(nonzeros.begin(), nonzeros.end(), std::size_t{0}) < rows.size() * n_features;
  std::vector<double> centre(n_features);
  parallel_blocks(filled.size(), width, 4.0 * static_cast<double>(rows.size() * rows.size()),
                  [&](Range block) {
                    const Indices features = Indices(filled).subspan(block.begin, block.size());
                    const Scratch<double> lines(rows.size() * features.size());
                    for (std::size_t i = 0; i < rows.size(); ++i) {
                      std::ranges::transform(features, &lines[i * features.size()],
                                             [&](Index feature) { return value_at(rows[i], feature); });
                    }
                    tiles<VectorTiles>().select_middle(lines.data(), rows.size(), features.size());
                    for (std::size_t j = 0; j < features.size(); ++j) {
                      if (!mostly_zeros || !is_better_left(&lines[j], rows.size(), features.size()))
                        centre[features[j]] = lines[rows.size() / 2 * features.size() + j] + 0.0;
                    }
                  });
  return centre;
}

// Whether centring would not even halve the square of most rows, and so save less than a bit of any product.
bool lies_around_zero(std::span<const Row<double>> sample, const std::vector<double>& centre) {
  std::vector<double> along(sample.size());
  tiles<VectorTiles>().project_rows(sample.data(), sample.size(), centre.data(), along.data());
  const double centre_square = dot(centre.data(), centre.data(), centre.size());
  std::size_t content = 0;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const double square = dot(sample[i].values, sample[i].values, sample[i].size);
    content += square < 2 * (square - 2 * along[i] + centre_square) ? 1 : 0;
  }
  return 4 * content > 3 * sample.size();
}

}  // namespace

std::vector<Row<double>> some_of(std::span<const Row<double>> rows, std::size_t count) {
  std::vector<Row<double>> some(std::min(count, rows.size()));
  for (std::size_t i = 0; i < some.size(); ++i) some[i] = rows[i * rows.size() / some.size()];
  return some;
}

std::vector<double> choose_centre(std::span<const Row<double>> rows, std::size_t n_features, bool by_column) {
  const std::vector<Row<double>> sample = some_of(rows, median_rows);
  std::vector<double> centre = medians(sample, n_features);
  if (!by_column && n_features >= long_row_features && lies_around_zero(sample, centre))
    std::ranges::fill(centre, 0.0);
  return centre;
}

}  // namespace hanbetsu::svm
