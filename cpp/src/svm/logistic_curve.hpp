// Platt's method: a logistic curve through scores, by maximum likelihood, with each class's target pulled in
// from 0 or 1 as Laplace's rule would, so that separable scores give a finite slope.
#pragma once

#include <vector>

namespace hanbetsu::svm {

/// Log-odds = slope x decision value + offset, with the slope never negative.
struct Calibration {
  double slope = 0;
  double offset = 0;
};

struct Observation {
  double score;
  double weight;
  bool positive;
};

Calibration fit_logistic_curve(std::vector<Observation> observations);

}  // namespace hanbetsu::svm
