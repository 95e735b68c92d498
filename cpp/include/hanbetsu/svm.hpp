// Support vector machines: one soft-margin machine per pair of classes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "hanbetsu/data.hpp"
#include "hanbetsu/model.hpp"

namespace hanbetsu {

/// linear: x.z; rbf: exp(-gamma |x - z|^2); polynomial: (gamma x.z + coef0)^degree;
/// sigmoid: tanh(gamma x.z + coef0); precomputed: the table holds kernel values against the training rows.
enum class Kernel : std::uint8_t { linear, rbf, polynomial, sigmoid, precomputed };

struct SvmProgress {
  std::size_t first_class = 0;
  std::size_t second_class = 0;
  std::size_t steps = 0;
  std::size_t active_rows = 0;
  double gap = 0;
  bool finished = false;
};

struct SvmOptions {
  double c = 1;  ///< The penalty on margin violations. Infinity is the hard margin.
  Kernel kernel = Kernel::rbf;
  std::optional<double> gamma = {};  ///< None: 1 / (features x the variance of all values).
  int degree = 3;
  double coef0 = 0;
  double tolerance = 1e-3;                    ///< The KKT gap to reach.
  std::vector<double> class_weights = {};     ///< One factor on C per class, or none.
  bool balance_classes = false;               ///< Factors that give each class the same total weight.
  bool standardize = false;                   ///< Scale columns to mean 0 and variance 1, inside the model.
  bool probability = false;                   ///< Calibrate probabilities on out-of-fold scores.
  bool pairwise_scores = false;               ///< decision_function gives a value per pair, not per class.
  double cache_megabytes = 200;               ///< Shared by all threads and pairs.
  std::optional<std::size_t> max_steps = {};  ///< Per pair of classes.
  std::uint64_t seed = 0;                     ///< Picks the calibration folds.
  DecisionRule rule = {};
  std::function<void(const SvmProgress&)> progress = {};  ///< Called from any thread, one call at a time.
};

/// Why the solver stopped, from best to worst.
enum class SvmStop : std::uint8_t { converged, step_limit, rounding };

/// Rows that a model owns: row-major values, or compressed sparse rows if `row_starts` is not empty.
struct OwnedTable {
  std::size_t rows = 0;
  std::size_t features = 0;
  std::vector<double> values = {};
  std::vector<std::int64_t> row_starts = {};
  std::vector<std::int32_t> entry_features = {};

  [[nodiscard]] Table view() const;
};

/// The grid of a cross-validated search. `scores` is Cs x gammas x folds, NaN where one is undefined.
struct SvmGrid {
  std::vector<double> cs = {};
  std::vector<double> gammas = {};
  std::size_t folds = 0;
  std::vector<double> scores = {};
};

/// Everything that a fit found. Pairs run (0, 1), (0, 2), ..., (1, 2), ... A pair's decision value is
/// intercept + sum of coefficient x kernel(z, support vector's z), with z = (x - centre) * scale. It is
/// positive for the pair's first class, except that with two classes it is positive for class 1.
struct SvmSolution {
  Kernel kernel = Kernel::rbf;
  double c = 1;
  double gamma = 1;
  int degree = 3;
  double coef0 = 0;
  std::vector<double> centre = {};  ///< One per feature.
  std::vector<double> scale = {};   ///< One per feature, or none.

  std::vector<std::int64_t> support = {};         ///< Training rows, grouped by class.
  std::vector<std::int64_t> support_counts = {};  ///< One per class.
  OwnedTable support_vectors = {};                ///< Those rows as given; none for a precomputed kernel.
  /// (K - 1) x support. Against class j, a vector of class i uses row j if j < i, else row j - 1.
  std::vector<double> coefficients = {};
  std::vector<double> intercepts = {};  ///< One per pair.
  OwnedTable weights = {};              ///< Linear kernel: per pair, the sum of coefficient x z.

  /// With probabilities, a pair's log-odds are slope x decision value + offset.
  std::vector<double> slopes = {};
  std::vector<double> offsets = {};
  std::vector<double> class_shares = {};  ///< Of the training weight.

  std::vector<double> weight_norms = {};  ///< |w| per pair, in feature space. The margin is 2 / |w| wide.
  std::vector<std::int64_t> steps = {};
  double kkt_gap = 0;  ///< The largest violation over all rows and pairs.
  SvmStop stop = SvmStop::converged;
  /// The mean of gamma |z - z'|^2 / 2 over pairs of rows. Near 0, an RBF kernel cannot tell rows apart.
  double kernel_spread = 0;
  SvmGrid grid = {};  ///< Empty unless the model came from search_svm.
};

/// A Model known to be a support vector machine.
class SvmModel : public Model {
 public:
  explicit SvmModel(Model model);

  [[nodiscard]] const SvmSolution& solution() const;
  [[nodiscard]] bool has_pairwise_scores() const;
  [[nodiscard]] SvmModel with_pairwise_scores(bool pairwise) const;
};

/// The result does not depend on the order of the rows, nor on whether equal rows are repeated or weighted.
SvmModel fit_svm(const Dataset& given, const SvmOptions& options = {});

enum class SvmScoring : std::uint8_t { accuracy, balanced_accuracy, f1, roc_auc };

struct SvmFold {
  std::span<const std::int64_t> train;
  std::span<const std::int64_t> test;
};

struct SvmSearchOptions {
  std::vector<SvmFold> folds = {};
  std::vector<double> cs = {};      ///< None: five values that suit the data.
  std::vector<double> gammas = {};  ///< Likewise.
  SvmScoring scoring = SvmScoring::accuracy;
  /// Told how many parts of the search are finished, and of how many. Called from any thread, one at a time.
  std::function<void(std::size_t, std::size_t)> progress = {};
};

/// Picks C and gamma by cross-validation, then fits all rows with them. Ties go to the earliest in the grid.
SvmModel search_svm(const Dataset& given, const SvmSearchOptions& search, SvmOptions options = {});

}  // namespace hanbetsu
