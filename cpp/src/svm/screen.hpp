// Deciding in float32 the rows whose class no rounding error could change.
//
// Each pair's value comes with a worst-case bound on its error. A class that beats every other by more than
// those bounds wins the vote in float64 too. The few other rows are left to be scored in float64.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "hanbetsu/svm.hpp"
#include "svm/expansion.hpp"
#include "svm/row_map.hpp"
#include "svm/value_bound.hpp"

namespace hanbetsu::svm {

class Screen {
 public:
  /// Gives nothing for a model that it would not make faster. The solution must outlive it.
  static std::unique_ptr<const Screen> make(const SvmSolution& solution, const RowMap& map);

  Screen(const SvmSolution& solution, const RowMap& map);

  /// Adds rough sums to the pairs' intercepts in out[pair * stride + r]. Lists the rows whose class they
  /// leave in doubt, and returns their number.
  std::size_t add(std::span<const Row<double>> rows, double* out, std::size_t stride, Index* doubtful) const;

 private:
  // Sums over a pair's support vectors: of |coefficient|, of that times the magnitude, and of that times the
  // rounding above `usual_`.
  struct PairBound {
    double weight = 0;
    double size = 0;
    double excess = 0;
  };

  void bound_pairs();
  [[nodiscard]] bool pays() const;
  [[nodiscard]] bool is_clear(const Row<double>& row, const double* values, const double* sizes,
                              std::size_t stride) const;

  const SvmSolution& solution_;
  KernelShape<double> shape_;
  double factor_;
  std::vector<ValueBound> vectors_;
  Expansion<float> expansion_;
  double usual_ = 0;  // A rounding that few support vectors exceed, with that of adding up their terms.
  std::vector<PairBound> pairs_;
};

}  // namespace hanbetsu::svm
