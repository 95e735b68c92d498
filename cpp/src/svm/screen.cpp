#include "svm/screen.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "svm/pairs.hpp"

namespace hanbetsu::svm {
namespace {

constexpr double epsilon = std::numeric_limits<float>::epsilon();
// Below this many support vectors, converting a row costs more than it saves.
constexpr std::size_t least_vectors = 48;
// Bounds of this size, in units of the margin, would leave about a third of the rows in doubt.
constexpr double widest_bound = 0.5;
// About what an RBF value comes to, at a gamma that suits the data.
constexpr double usual_radial_value = 0.2;
// Covers, for each unit of the coefficients, whatever underflows in float32.
constexpr double underflow = 1e-17;

}  // namespace

std::unique_ptr<const Screen> Screen::make(const SvmSolution& solution, const RowMap& map) {
  const bool in_tiles = !map.sparse() || !Panel<float>::may_invert(map.n_features());
  if (solution.kernel == Kernel::precomputed || solution.support.size() < least_vectors || !in_tiles)
    return nullptr;
  auto screen = std::make_unique<const Screen>(solution, map);
  return screen->pays() ? std::move(screen) : nullptr;
}

Screen::Screen(const SvmSolution& solution, const RowMap& map)
    : solution_(solution),
      shape_{solution.kernel, solution.gamma, solution.coef0, solution.degree},
      factor_(std::exp2(std::round(std::log2(solution.gamma) / 2))),
      vectors_(solution.support.size()),
      expansion_(solution, map, narrow_shape(shape_, factor_), factor_,
                 [&](std::span<const Row<double>> rows, std::size_t first) {
                   for (const Row<double>& row : rows) vectors_[first++] = value_bound(shape_, row);
                 }) {
  bound_pairs();
}

void Screen::bound_pairs() {
  const std::size_t n_classes = solution_.support_counts.size();
  for (const ValueBound& vector : vectors_)
    usual_ += 1.5 * vector.rounding / static_cast<double>(vectors_.size());
  pairs_.resize(count_of_pairs(n_classes));
  std::size_t first = 0;
  for (std::size_t own = 0; own < n_classes; ++own) {
    const Range members{first, first + static_cast<std::size_t>(solution_.support_counts[own])};
    for (std::size_t other = 0; other < n_classes; ++other) {
      if (other == own) continue;
      PairBound& pair = pairs_[pair_number(own, other, n_classes)];
      const double* const coefficients =
          &solution_.coefficients[coefficient_row(own, other) * vectors_.size()];
      for (std::size_t v = members.begin; v < members.end; ++v) {
        const double size = std::abs(coefficients[v]) * vectors_[v].magnitude;
        pair.size += size;
        pair.excess += size * std::max(vectors_[v].rounding - usual_, 0.0);
        pair.weight += std::abs(coefficients[v]);
      }
    }
    first = members.end;
  }
  usual_ += expansion_.longest_sum() / 2;
}

bool Screen::pays() const {
  double magnitude = 0;
  for (const ValueBound& vector : vectors_)
    magnitude += vector.magnitude / static_cast<double>(vectors_.size());
  const double value = shape_.kind == Kernel::rbf ? usual_radial_value : 1;
  double bound = 0;
  for (const PairBound& pair : pairs_)
    bound += epsilon * magnitude * (1.5 * usual_ * value * pair.size + pair.excess);
  return bound < widest_bound * static_cast<double>(pairs_.size()) && magnitude > 1e-6 && magnitude < 1e6;
}

bool Screen::is_clear(const Row<double>& row, const double* values, const double* sizes,
                      std::size_t stride) const {
  const std::size_t n_classes = solution_.support_counts.size();
  const bool radial = shape_.kind == Kernel::rbf;
  if (!(shape_.gamma * row.square <= (radial ? far_row<float> / 2 : 1e12))) return false;
  const auto lead = [&](std::size_t own, std::size_t other) {
    const double value = values[pair_number(own, other, n_classes) * stride];
    return (own < other) == (n_classes > 2) ? value : -value;
  };
  std::size_t best = 0;
  for (std::size_t k = 1; k < n_classes; ++k) best = lead(best, k) > 0 ? best : k;

  const auto [magnitude, rounding] = value_bound(shape_, row);
  const double relative = epsilon * (rounding + usual_);
  if (relative > 0.1) return false;  // Below this, a rough RBF value is within a tenth of the true one.
  for (std::size_t other = 0; other < n_classes; ++other) {
    if (other == best) continue;
    const std::size_t p = pair_number(best, other, n_classes);
    const double size = radial ? 1.2 * sizes[p * stride] : magnitude * pairs_[p].size;
    const double bound =
        relative * size + epsilon * magnitude * pairs_[p].excess + underflow * (pairs_[p].weight + magnitude);
    if (!(lead(best, other) > bound) || std::isinf(lead(best, other))) return false;
  }
  return true;
}

std::size_t Screen::add(std::span<const Row<double>> rows, double* out, std::size_t stride,
                        Index* doubtful) const {
  const Scratch<double> sizes(pairs_.size() * stride);
  std::fill_n(sizes.data(), pairs_.size() * stride, 0.0);
  expansion_.add(NarrowRows(rows, factor_).rows(), out, sizes.data(), stride);
  std::size_t count = 0;
  for (Index r = 0; r < rows.size(); ++r) {
    if (!is_clear(rows[r], out + r, &sizes[r], stride)) doubtful[count++] = r;
  }
  return count;
}

}  // namespace hanbetsu::svm
