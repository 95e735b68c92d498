#include "svm/options.hpp"

#include <algorithm>
#include <cmath>

#include "model/rule.hpp"
#include "runtime/checks.hpp"
#include "runtime/refuse.hpp"
#include "svm/gram_check.hpp"

namespace hanbetsu::svm {
namespace {

void check_size(const Dataset& data) {
  constexpr std::size_t few_classes = 100;
  const std::size_t rows = data.table.rows;
  if (data.n_classes > most_classes || (data.n_classes > few_classes && 2 * data.n_classes > rows)) {
    refuse("y has ", data.n_classes, " classes in ", rows,
           " rows, and an SVM fits a machine for every pair. It takes ", most_classes,
           " classes at most, and above ", few_classes,
           " needs two rows a class. If y is a quantity or an identifier, group its values first.");
  }
  if (rows > most_rows || data.table.features > most_features) {
    refuse("X is ", rows, " x ", data.table.features, ", and an SVM takes at most ", most_rows, " rows and ",
           most_features, " columns. Fit a sample of the rows, or drop the empty columns.");
  }
}

void check_options(const SvmOptions& options) {
  check_penalty(options.c);
  if (options.gamma) check_gamma(*options.gamma);
  if (options.degree < 0 || options.degree > highest_degree) {
    refuse("degree must be from 0 to ", highest_degree, ", not ", options.degree, ".");
  }
  if (!std::isfinite(options.coef0)) refuse("coef0 must be finite, not ", options.coef0, ".");
  if (!(options.tolerance > 0 && options.tolerance < 2)) {
    refuse("tol must be above 0 and below 2, the gap of an empty model, not ", options.tolerance, ".");
  }
  if (!(options.cache_megabytes > 0))
    refuse("cache_size must be above 0 megabytes, not ", options.cache_megabytes, ".");
}

void check_class_weights(const Dataset& data, const SvmOptions& options) {
  if (options.class_weights.empty()) return;
  if (options.class_weights.size() != data.n_classes) {
    refuse("There are ", options.class_weights.size(), " class weights for ", data.n_classes,
           " classes. Give one per class.");
  }
  for (std::size_t k = 0; k < data.n_classes; ++k) {
    if (!(options.class_weights[k] > 0 && std::isfinite(options.class_weights[k]))) {
      refuse("class_weight is ", options.class_weights[k], " for class ", data.schema.class_label(k),
             ". It must be finite and above 0; to leave a class out, give its rows a sample_weight of 0.");
    }
  }
}

}  // namespace

void check_penalty(double c) {
  if (!(c >= 1e-100 && (c <= 1e100 || std::isinf(c)))) {
    refuse("C must be above 0 (from 1e-100 to 1e100), or infinity for a hard margin, not ", c, ".");
  }
}

void check_gamma(double gamma) {
  if (!(gamma > 0 && std::isfinite(gamma))) refuse("gamma must be finite and above 0, not ", gamma, ".");
}

CheckedDataset::CheckedDataset(const Dataset& given, const SvmOptions& options) : data_(given) {
  check_options(options);
  check_size(given);
  classes_.assign(given.classes.begin(), given.classes.end());
  weights_.assign(given.weights.begin(), given.weights.end());
  data_.classes = classes_;
  data_.weights = weights_;
  check_class_totals(check_dataset(data_), data_.schema);
  check_class_weights(data_, options);
  check_rule(options.rule, {.kind = ModelKind::support_vector_machine,
                            .n_classes = data_.n_classes,
                            .has_probabilities = options.probability});
  if (options.kernel == Kernel::precomputed) check_gram(data_.table);
}

}  // namespace hanbetsu::svm
