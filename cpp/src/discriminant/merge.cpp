// Merging moments. Two parts of a class, of weights a and b and means d apart, have the scatter of both plus
// that of one more row, the bridge: sqrt(a b / (a + b)) d.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "discriminant/moments.hpp"
#include "discriminant/residuals.hpp"
#include "runtime/dense.hpp"

namespace hanbetsu {
namespace {

// Adds the weights and means of `other` to `sum`, and returns each class's bridge.
Matrix absorb_means(ClassMoments& sum, const ClassMoments& other) {
  const std::size_t features = sum.n_features();
  Matrix bridges(sum.n_classes(), features);
  sum.rows += other.rows;
  for (std::size_t k = 0; k < sum.n_classes(); ++k) {
    if (other.weights[k] == 0) continue;
    if (sum.weights[k] == 0) {
      std::copy_n(other.anchors.row(k), features, sum.anchors.row(k));
      std::copy_n(other.offsets.row(k), features, sum.offsets.row(k));
    }
    const double share = other.weights[k] / (sum.weights[k] + other.weights[k]);
    const double root = std::sqrt(sum.weights[k] * share);
    for (std::size_t j = 0; j < features; ++j) {
      const double apart =
          (other.anchors(k, j) - sum.anchors(k, j)) + (other.offsets(k, j) - sum.offsets(k, j));
      sum.offsets(k, j) += share * apart;
      bridges(k, j) = root * apart;
    }
    sum.weights[k] += other.weights[k];
  }
  return bridges;
}

void add_lower(MatrixView sum, ConstMatrixView part) {
  for (std::size_t i = 0; i < sum.rows; ++i) add_scaled(1, &part(i, 0), &sum(i, 0), i + 1);
}

void add_rows(MatrixView sum, ConstMatrixView rows) {
  multiply_add(sum, 1, rows.transposed(), rows, Part::lower);
}

ClassMoments merge_wide(const ClassMoments& first, const ClassMoments& second, ClassMoments sum) {
  absorb_means(sum, first);
  const Matrix bridges = absorb_means(sum, second);
  const auto in_both = [&](std::size_t k) { return first.weights[k] > 0 && second.weights[k] > 0; };
  sum.starts.push_back(0);
  for (std::size_t k = 0; k < sum.n_classes(); ++k) {
    sum.starts.push_back(sum.starts.back() + first.residual_rows({k, k + 1}).size() +
                         second.residual_rows({k, k + 1}).size() + (in_both(k) ? 1 : 0));
  }
  sum.strips = Strips(sum.starts.back(), sum.n_features(), false);
  for_each_strip(sum.strips, [&](std::size_t strip) {
    const MatrixView out = sum.strips.doubles(strip);
    for (std::size_t k = 0; k < sum.n_classes(); ++k) {
      std::size_t row = sum.starts[k];
      for (const Residuals& part : {Residuals(first, {k, k + 1}), Residuals(second, {k, k + 1})}) {
        part.read(strip, out.row_block({row, row + part.rows()}));
        row += part.rows();
      }
      if (in_both(k)) std::copy_n(&bridges(k, sum.strips.features(strip).begin), out.columns, &out(row, 0));
    }
  });
  return sum;
}

}  // namespace

void absorb(ClassMoments& sum, const ClassMoments& other) {
  const bool was_empty = sum.total_weight() == 0;
  const Matrix bridges = absorb_means(sum, other);
  for (std::size_t index = 0; index < sum.n_squares(); ++index) {
    const Range classes = sum.per_class ? Range{index, index + 1} : Range{0, sum.n_classes()};
    if (sum.per_class && other.weights[index] == 0) continue;
    if (other.is_wide()) add_rows(sum.square(index), Residuals(other, classes).dense().view());
    for (std::size_t k = classes.begin; !other.is_wide() && k < std::min(classes.end, other.n_squares());
         ++k) {
      add_lower(sum.square(index), other.square(k));
    }
    if (!was_empty) add_rows(sum.square(index), bridges.view().row_block(classes));
  }
}

ClassMoments merge(const ClassMoments& first, const ClassMoments& second) {
  ClassMoments sum(first.n_classes(), first.n_features(), first.per_class && second.per_class);
  if (first.is_wide() && second.is_wide() && is_wide_shape(first.rows + second.rows, sum.n_features())) {
    return merge_wide(first, second, std::move(sum));
  }
  sum.allocate_squares();
  absorb(sum, first);
  absorb(sum, second);
  return sum;
}

ClassMoments renumber(const ClassMoments& moments, std::span<const std::size_t> positions,
                      std::size_t classes) {
  const std::size_t features = moments.n_features();
  ClassMoments result(classes, features, moments.per_class);
  result.rows = moments.rows;
  for (std::size_t k = 0; k < positions.size(); ++k) {
    result.weights[positions[k]] = moments.weights[k];
    std::copy_n(moments.anchors.row(k), features, result.anchors.row(positions[k]));
    std::copy_n(moments.offsets.row(k), features, result.offsets.row(positions[k]));
  }
  if (moments.is_wide()) {
    result.strips = moments.strips.copy();
    result.roots = moments.roots;
    result.starts.resize(classes + 1);
    for (std::size_t k = 0; k < positions.size(); ++k) {
      result.starts[positions[k] + 1] = moments.residual_rows({k, k + 1}).size();
    }
    std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
    return result;
  }
  result.allocate_squares();
  for (std::size_t k = 0; k < moments.n_squares(); ++k) {
    add_lower(result.square(moments.per_class ? positions[k] : 0), moments.square(k));
  }
  return result;
}

}  // namespace hanbetsu
