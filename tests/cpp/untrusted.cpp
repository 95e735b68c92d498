#include "untrusted.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <optional>
#include <stdexcept>

#include "hanbetsu/discriminant.hpp"
#include "hanbetsu/formula.hpp"
#include "hanbetsu/svm.hpp"
#include "model/archive.hpp"
#include "model/checksum.hpp"
#include "runtime/range.hpp"
#include "support.hpp"

namespace hanbetsu::testing {
namespace {

constexpr std::size_t rows = 9;  // A whole vector, and one more.

void promise(bool kept, const char* what) {
  if (!kept) throw std::logic_error(what);
}

// A refusal is a right answer to any call.
template <class Work>
void attempt(const Work& work) {
  try {
    static_cast<void>(work());
  } catch (const InvalidInput&) {
    return;
  }
}

std::vector<std::byte> sealed(std::span<const std::byte> bytes) {
  const std::uint64_t size = std::max(round_up(bytes.size(), 8), archive_header_bytes + 8);
  std::vector<std::byte> file(size);
  std::ranges::copy(bytes, file.begin());
  std::memcpy(&file[archive_header_bytes - 8], &size, 8);
  const std::uint64_t sum = checksum(std::span(file).first(size - 8));
  std::memcpy(&file[size - 8], &sum, 8);
  return file;
}

void score(const Model& model, const Table& table) {
  const Answers answers(model, table);
  for (const std::int32_t k : answers.classes) {
    promise(static_cast<std::size_t>(k) < model.n_classes(), "a class is out of range");
  }
  if (model.has_probabilities()) {
    const double total = std::accumulate(answers.probabilities.begin(), answers.probabilities.end(), 0.0);
    promise(std::abs(total - rows) < 1e-9, "probabilities do not sum to 1");
  }
  promise(Answers(Model::from_bytes(model.to_bytes()), table) == answers, "saving changed the answers");
}

void describe(const DiscriminantModel& view, const Table& table) {
  std::vector<double> per_class(rows * view.model().n_classes());
  std::vector<double> per_feature(rows * table.features);
  attempt([&] { return view.means(); });
  attempt([&] { return view.covariances(); });
  attempt([&] { view.typicality(table, per_class); });
  attempt([&] { return view.explain(table, per_feature); });
  attempt([&] { return view.summary(); });
  attempt([&] { return view.linear_form(); });
  attempt([&] { view.transform(table, 1, std::span(per_class).first(rows)); });
  attempt([&] { return view.separation(); });
  attempt([&] { return view.expected_error(); });
  attempt([&] { return discriminant_formula(view.model()); });
  attempt([&] { return fit_discriminant(view.moments().merged(view.moments()), view.options()); });
}

void use(const Model& model) {
  const std::vector<double> values = normal_values(rows * model.n_features(), 1);
  const Table table = Table::row_major(values.data(), rows, model.n_features());
  const std::vector<double> equal(model.n_classes(), 1 / static_cast<double>(model.n_classes()));
  attempt([&] { score(model, table); });
  attempt([&] { return Answers(model.with_rule({.priors = equal}), table); });
  if (model.kind() == ModelKind::support_vector_machine) {
    attempt([&] { return Answers(SvmModel(model).with_pairwise_scores(true), table); });
  } else {
    describe(DiscriminantModel(model), table);
  }
}

}  // namespace

bool load_and_use(std::span<const std::byte> bytes) {
  std::optional<Model> model;
  attempt([&] { model = Model::from_bytes(sealed(bytes)); });
  if (model) use(*model);
  return model.has_value();
}

}  // namespace hanbetsu::testing
