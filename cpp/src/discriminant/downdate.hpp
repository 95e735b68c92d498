// Taking rows out of a covariance in closed form.
//
// A row of weight w, u from the mean of its class of weight W, takes g u u' out of the class's scatter, with
// g = w W / (W - w), and moves that mean by -u w / (W - w). Every vector that matters is a combination of a
// few, so Sherman and Morrison's formula is applied to their inner products under the inverse covariance.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include "discriminant/covariance.hpp"
#include "discriminant/fit.hpp"

namespace hanbetsu {

/// Whether a refit without `removed` rows would regularise nothing and drop the same columns.
bool has_closed_form(const DiscriminantFit& fit, std::size_t removed);

/// Rows of x - centre under a dense precision's whitener.
Matrix whitened_rows(const DiscriminantFit& fit, const Precision& precision, const Table& table, Range rows);

struct Removal {
  std::size_t own_class;
  double weight;
  double class_weight;

  /// How far the mean moves away from the row, as a multiple of u.
  [[nodiscard]] double recoil() const { return weight / (class_weight - weight); }
};

template <std::size_t Vectors>
class Downdate {
 public:
  using Combination = std::array<double, Vectors>;
  using Products = std::array<Combination, Vectors>;

  Downdate(const Blend& blend, const Products& products)
      : blend_(blend), products_(products), divisor_(blend.divisor) {}

  /// Takes out the row whose u is vector `index`. Returns false if too few digits would be left.
  bool remove(std::size_t index, const Removal& row) {
    if (!(row.class_weight - row.weight > least_share * row.class_weight)) return false;
    const double share = blend_.share_of(row.own_class);
    const double g = share * row.class_weight * row.recoil() / blend_.divisor;
    const Combination u = products_[index];
    const double left = 1 - g * u[index];
    for (std::size_t i = 0; i < Vectors; ++i) {
      for (std::size_t j = 0; j < Vectors; ++j) products_[i][j] += g / left * u[i] * u[j];
    }
    volume_ *= left;
    divisor_ -= share * row.weight;
    return left > 0 && volume_ > least_share && divisor_ > least_share * blend_.divisor;
  }

  /// The squared length of a combination of the vectors, under the new covariance.
  [[nodiscard]] double distance(const Combination& c) const {
    double sum = 0;
    for (std::size_t i = 0; i < Vectors; ++i) {
      for (std::size_t j = 0; j < Vectors; ++j) sum += c[i] * products_[i][j] * c[j];
    }
    return sum * divisor_ / blend_.divisor;
  }

  [[nodiscard]] double log_determinant_change(std::size_t rank) const {
    return std::log(volume_) + static_cast<double>(rank) * std::log(blend_.divisor / divisor_);
  }

 private:
  // Errors grow as the reciprocal of what is left. Few rows can take more, and they are refitted.
  static constexpr double least_share = 1e-2;

  const Blend& blend_;
  Products products_;
  double divisor_;
  double volume_ = 1;
};

}  // namespace hanbetsu
