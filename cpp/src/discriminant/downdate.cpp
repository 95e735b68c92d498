#include "discriminant/downdate.hpp"

#include <algorithm>

#include "runtime/dense.hpp"
#include "runtime/table.hpp"

namespace hanbetsu {

bool has_closed_form(const DiscriminantFit& fit, std::size_t removed) {
  const auto is_regularised = [](const Precision& precision) { return !precision.ridge.empty(); };
  if (fit.options.automatic_shrinkage || std::ranges::any_of(fit.precisions, is_regularised)) return false;
  // Combinations are dropped only while the rows outnumber the features that are not constant.
  const auto constant = static_cast<std::size_t>(std::ranges::count(fit.moments->scatter_diagonal(), 0.0));
  return fit.rank() + constant == fit.n_features() ||
         fit.moments->rows + constant > fit.n_features() + removed;
}

Matrix whitened_rows(const DiscriminantFit& fit, const Precision& precision, const Table& table, Range rows) {
  const std::size_t features = fit.n_features();
  const Scratch<double> x(rows.size() * features);
  read_rows(table, rows, {0, features}, fit.centre.data(), x.data(), features);
  return product({x.data(), rows.size(), features}, precision.whitener.view().transposed());
}

}  // namespace hanbetsu
