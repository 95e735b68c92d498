// The folds are halved again and again. Each half is given the moments of everything outside it, so F folds
// cost 2 F merges, and nothing is ever subtracted. The moments of wide data are the rows themselves, which
// merges would only copy, so there each fit reads its own.
#include "discriminant/refits.hpp"

#include <algorithm>
#include <array>

#include "discriminant/regularise.hpp"
#include "discriminant/wide.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/parallel.hpp"
#include "runtime/refuse.hpp"
#include "runtime/table.hpp"

namespace hanbetsu {
namespace {

using SharedMoments = std::shared_ptr<const ClassMoments>;

// Up to this many cells of scatter, each fold's moments are kept, and the rows are read only once.
constexpr double kept_cells = 1 << 23;
constexpr std::size_t most_kept_folds = 64;
// Folds with larger moments take turns: threads would each hold their own, and large fits are threaded
// within.
constexpr double side_by_side_cells = 1 << 21;
constexpr std::size_t gather_cells = 1 << 15;

class Refitter {
 public:
  Refitter(const Dataset& data, const Folds& folds, const DiscriminantOptions& options,
           std::span<const double> priors, const FoldVisitor& visit)
      : folds_(folds), options_(options), priors_(priors), visit_(visit), n_classes_(data.n_classes) {
    gather(data);
  }

  void run() {
    const std::size_t count = folds_.starts.size() - 1;
    // No fit here is kept, so it may as well hold its rows as soon as they are fewer than the features.
    if (is_wide_shape(x_.rows(), x_.columns()) ||
        (x_.rows() <= x_.columns() && x_.columns() <= affordable_features)) {
      fit_apart(count);
    } else {
      fit_by_halves(count);
    }
  }

 private:
  void fit_apart(std::size_t count) const {
    const auto cells = static_cast<double>(x_.cells().size());
    const double work_per_fold =
        cells > side_by_side_cells ? 0 : cells * static_cast<double>(x_.rows() + 100);
    parallel_for(count, work_per_fold * static_cast<double>(count), [&](std::size_t fold) {
      std::vector<double> weights = weights_;
      weights.resize(x_.rows(), 1);
      std::fill_n(weights.data() + folds_.starts[fold], rows_of({fold, fold + 1}).size(), 0.0);
      const Dataset others{table_of({0, x_.rows()}), classes_, n_classes_, weights};
      fit_and_visit(fold, std::make_shared<const ClassMoments>(accumulate_wide(others, options_.quadratic)));
    });
  }

  void fit_by_halves(std::size_t count) {
    const auto features = static_cast<double>(x_.columns());
    const double cells = static_cast<double>(options_.quadratic ? n_classes_ : 1) * features * features;
    work_per_fold_ = cells > side_by_side_cells ? 0 : cells * (features + 100) + 1e5;
    if (count <= most_kept_folds && static_cast<double>(count) * cells <= kept_cells) {
      kept_.resize(count);
      parallel_for(count, static_cast<double>(x_.cells().size()) * (features + 24),
                   [&](std::size_t f) { kept_[f] = read_moments(rows_of({f, f + 1})); });
    }
    descend({0, count}, read_moments({folds_.starts.back(), x_.rows()}));
  }

  // Copies the rows in the order of the folds.
  void gather(const Dataset& data) {
    const std::size_t features = data.table.features;
    const std::size_t unused = folds_.rows.size();
    std::vector<std::size_t> places(data.table.rows, unused);
    for (std::size_t i = 0; i < folds_.rows.size(); ++i) {
      places[folds_.rows[i]] = i;
      classes_.push_back(data.classes[folds_.rows[i]]);
      if (!data.weights.empty()) weights_.push_back(data.weights[folds_.rows[i]]);
    }
    x_ = Matrix::uninitialised(folds_.rows.size(), features);
    const std::size_t block = std::max<std::size_t>(max_lanes<double>, gather_cells / features);
    parallel_blocks(data.table.rows, block, 16.0 * static_cast<double>(features), [&](Range rows) {
      const Scratch<double> values(rows.size() * features);
      read_rows(data.table, rows, {0, features}, nullptr, values.data(), features);
      for (std::size_t i = rows.begin; i < rows.end; ++i) {
        if (places[i] != unused)
          std::copy_n(&values[(i - rows.begin) * features], features, x_.row(places[i]));
      }
    });
  }

  [[nodiscard]] Range rows_of(Range folds) const {
    return {folds_.starts[folds.begin], folds_.starts[folds.end]};
  }
  [[nodiscard]] Table table_of(Range rows) const {
    return Table::row_major(x_.row(rows.begin), rows.size(), x_.columns());
  }

  [[nodiscard]] SharedMoments read_moments(Range rows) const {
    Dataset part{table_of(rows), std::span(classes_).subspan(rows.begin, rows.size()), n_classes_};
    if (!weights_.empty()) part.weights = std::span(weights_).subspan(rows.begin, rows.size());
    return std::make_shared<const ClassMoments>(accumulate(part, options_.quadratic));
  }

  [[nodiscard]] SharedMoments joined(SharedMoments sum, Range folds) const {
    if (kept_.empty())
      return std::make_shared<const ClassMoments>(merge(*sum, *read_moments(rows_of(folds))));
    for (std::size_t f = folds.begin; f < folds.end; ++f)
      sum = std::make_shared<const ClassMoments>(merge(*sum, *kept_[f]));
    return sum;
  }

  void fit_and_visit(std::size_t fold, const SharedMoments& others) const {
    check_interrupt();
    if (others->n_present() == 0)
      refuse("A fold holds every row that has weight, which leaves none to fit on. Use more folds.");
    visit_(fold, table_of(rows_of({fold, fold + 1})),
           DiscriminantScorer(fit_moments(others, options_), priors_));
  }

  void descend(Range folds, const SharedMoments& outside) const {
    if (folds.size() == 1) {
      fit_and_visit(folds.begin, outside);
      return;
    }
    const std::size_t middle = folds.begin + folds.size() / 2;
    const std::array halves = {Range{folds.begin, middle}, Range{middle, folds.end}};
    parallel_for(2, work_per_fold_ * static_cast<double>(folds.size()),
                 [&](std::size_t half) { descend(halves[half], joined(outside, halves[1 - half])); });
  }

  const Folds& folds_;
  const DiscriminantOptions& options_;
  std::span<const double> priors_;
  const FoldVisitor& visit_;
  std::size_t n_classes_;
  Matrix x_;
  std::vector<std::int32_t> classes_;
  std::vector<double> weights_;
  std::vector<SharedMoments> kept_;
  double work_per_fold_ = 0;
};

}  // namespace

Folds Folds::of_single_rows(std::span<const std::size_t> singles, std::size_t count, std::size_t absent) {
  Folds folds{{singles.begin(), singles.end()}, {}};
  for (std::size_t f = 0; f <= singles.size(); ++f) folds.starts.push_back(f);
  for (std::size_t i = 0; i < count; ++i) {
    if (i != absent && !std::ranges::binary_search(singles, i)) folds.rows.push_back(i);
  }
  return folds;
}

void for_each_refit(const Dataset& data, const Folds& folds, const DiscriminantOptions& options,
                    std::span<const double> priors, const FoldVisitor& visit) {
  Refitter(data, folds, options, priors, visit).run();
}

}  // namespace hanbetsu
