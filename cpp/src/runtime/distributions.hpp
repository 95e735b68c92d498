// Upper tail probabilities, accurate in relative terms far into the tail. NaN gives NaN.
#pragma once

namespace hanbetsu {

double normal_tail(double z);

class ChiSquare {
 public:
  explicit ChiSquare(double freedom);
  [[nodiscard]] double tail(double x) const;

 private:
  double shape_;
  double log_gamma_;
};

double f_tail(double f, double df1, double df2);

}  // namespace hanbetsu
