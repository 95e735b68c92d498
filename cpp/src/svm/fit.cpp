#include "svm/fit.hpp"

#include <utility>

#include "svm/calibration.hpp"
#include "svm/options.hpp"
#include "svm/scorer.hpp"
#include "svm/trainer.hpp"

namespace hanbetsu {
namespace svm {

SvmSolution fit_solution(const Dataset& data, const SvmOptions& options) {
  Trainer trainer(data, read_values(data, options), data.weights, options);
  const double gamma = options.gamma ? *options.gamma : trainer.default_gamma();

  std::vector<PairSolution> pairs;
  std::vector<Calibration> curves;
  {
    const Kernels kernels = trainer.kernels(gamma);
    MemoryBudget memory(options.cache_megabytes, count_of_pairs(data.n_classes));
    pairs = std::move(trainer.solve(kernels, {&options.c, 1}, memory).front());
    if (options.probability) curves = calibrate(trainer, kernels, options);
  }
  trainer.release_points();

  SvmSolution solution = trainer.assemble(pairs, options.c, gamma);
  for (const Calibration& curve : curves) {
    solution.slopes.push_back(curve.slope);
    solution.offsets.push_back(curve.offset);
  }
  return solution;
}

SvmModel make_model(SvmSolution solution, const Dataset& data, const SvmOptions& options) {
  return SvmModel({make_scorer(std::move(solution), options.pairwise_scores), data.schema, options.rule});
}

}  // namespace svm

SvmModel fit_svm(const Dataset& given, const SvmOptions& options) {
  const svm::CheckedDataset checked(given, options);
  const Dataset& data = checked.data();
  return svm::make_model(svm::fit_solution(data, options), data, options);
}

}  // namespace hanbetsu
