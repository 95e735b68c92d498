// An SVM's arrays in the model file.
#pragma once

#include <memory>

#include "hanbetsu/svm.hpp"
#include "model/archive.hpp"
#include "model/scorer.hpp"

namespace hanbetsu {

void write_svm(ArchiveWriter& archive, const SvmSolution& solution, bool pairwise_scores);
std::shared_ptr<const Scorer> read_svm(const ArchiveReader& archive);

}  // namespace hanbetsu
