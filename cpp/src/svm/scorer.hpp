// A fitted SVM as a Scorer.
#pragma once

#include <memory>

#include "hanbetsu/svm.hpp"
#include "model/scorer.hpp"

namespace hanbetsu::svm {

std::shared_ptr<const Scorer> make_scorer(SvmSolution solution, bool pairwise_scores);

}  // namespace hanbetsu::svm
