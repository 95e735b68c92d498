// A whole fit, for options that have been checked.
#pragma once

#include "hanbetsu/svm.hpp"

namespace hanbetsu::svm {

SvmSolution fit_solution(const Dataset& data, const SvmOptions& options);

SvmModel make_model(SvmSolution solution, const Dataset& data, const SvmOptions& options);

}  // namespace hanbetsu::svm
