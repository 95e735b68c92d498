// Probabilities for each pair of classes, from scores that the pair's machine gives rows it has not seen.
#pragma once

#include <vector>

#include "hanbetsu/svm.hpp"
#include "svm/logistic_curve.hpp"
#include "svm/trainer.hpp"

namespace hanbetsu::svm {

std::vector<Calibration> calibrate(const Trainer& trainer, const Kernels& kernels, const SvmOptions& options);

}  // namespace hanbetsu::svm
