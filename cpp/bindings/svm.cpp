#include "hanbetsu/svm.hpp"

#include <pybind11/stl.h>

#include <utility>

#include "areas.hpp"
#include "table.hpp"

namespace hanbetsu::bindings {
namespace {

using namespace py::literals;
using Splits = std::vector<std::pair<Array<std::int64_t>, Array<std::int64_t>>>;

// Only `fit` and `search` hold a callback, and they outlive every call of it.
template <class... Arguments>
void call_with_lock(py::handle callback, const Arguments&... arguments) {
  const py::gil_scoped_acquire lock;
  callback(arguments...);
}

SvmOptions with_progress(SvmOptions options, py::handle progress) {
  if (progress.is_none()) return options;
  options.progress = [progress](const SvmProgress& now) {
    call_with_lock(progress, now.first_class, now.second_class, now.steps, now.active_rows, now.gap,
                   now.finished);
  };
  return options;
}

SvmOptions make_options(double c, int kernel, std::optional<double> gamma, int degree, double coef0,
                        double tolerance, std::vector<double> class_weights, bool balance_classes,
                        bool standardize, bool probability, bool pairwise_scores, double cache_megabytes,
                        std::optional<std::size_t> max_steps, std::uint64_t seed, const DecisionRule& rule) {
  return {c,
          static_cast<Kernel>(kernel),
          gamma,
          degree,
          coef0,
          tolerance,
          std::move(class_weights),
          balance_classes,
          standardize,
          probability,
          pairwise_scores,
          cache_megabytes,
          max_steps,
          seed,
          rule};
}

Model fit(const Dataset& data, const SvmOptions& options, py::handle progress) {
  const SvmOptions reporting = with_progress(options, progress);
  return released([&]() -> Model { return fit_svm(data, reporting); });
}

Model search(const Dataset& data, const SvmOptions& options, const Splits& splits, std::vector<double> cs,
             std::vector<double> gammas, int scoring, py::handle progress, py::handle search_progress) {
  SvmSearchOptions grid{{}, std::move(cs), std::move(gammas), static_cast<SvmScoring>(scoring)};
  for (const auto& [train, test] : splits) grid.folds.push_back({span_of(train), span_of(test)});
  if (!search_progress.is_none()) {
    grid.progress = [search_progress](std::size_t finished, std::size_t parts) {
      call_with_lock(search_progress, finished, parts);
    };
  }
  const SvmOptions reporting = with_progress(options, progress);
  return released([&]() -> Model { return search_svm(data, grid, reporting); });
}

// A read-only view of a vector, which keeps the owner of the vector alive.
template <class Owner, class T>
auto view_of(std::vector<T> Owner::* member) {
  return [member](const py::object& self) {
    const std::vector<T>& values = self.cast<const Owner&>().*member;
    Array<T> view(static_cast<py::ssize_t>(values.size()), values.data(), self);
    view.attr("setflags")("write"_a = false);
    return view;
  };
}

void register_solution(py::module_& module) {
  py::class_<OwnedTable>(module, "Rows")
      .def_readonly("rows", &OwnedTable::rows)
      .def_readonly("features", &OwnedTable::features)
      .def_property_readonly("values", view_of(&OwnedTable::values))
      .def_property_readonly("row_starts", view_of(&OwnedTable::row_starts))
      .def_property_readonly("entry_features", view_of(&OwnedTable::entry_features));

  py::class_<SvmGrid>(module, "Grid")
      .def_property_readonly("cs", view_of(&SvmGrid::cs))
      .def_property_readonly("gammas", view_of(&SvmGrid::gammas))
      .def_property_readonly("scores", view_of(&SvmGrid::scores));

  py::class_<SvmSolution> solution(module, "Solution");
  using Reals = std::pair<const char*, std::vector<double> SvmSolution::*>;
  for (const auto& [name, member] :
       {Reals{"centre", &SvmSolution::centre}, Reals{"scale", &SvmSolution::scale},
        Reals{"coefficients", &SvmSolution::coefficients}, Reals{"intercepts", &SvmSolution::intercepts},
        Reals{"slopes", &SvmSolution::slopes}, Reals{"offsets", &SvmSolution::offsets},
        Reals{"class_shares", &SvmSolution::class_shares},
        Reals{"weight_norms", &SvmSolution::weight_norms}}) {
    solution.def_property_readonly(name, view_of(member));
  }
  solution.def_property_readonly("support", view_of(&SvmSolution::support))
      .def_property_readonly("support_counts", view_of(&SvmSolution::support_counts))
      .def_property_readonly("steps", view_of(&SvmSolution::steps))
      .def_property_readonly("kernel", [](const SvmSolution& self) { return static_cast<int>(self.kernel); })
      .def_property_readonly("stop", [](const SvmSolution& self) { return static_cast<int>(self.stop); })
      .def_readonly("c", &SvmSolution::c)
      .def_readonly("gamma", &SvmSolution::gamma)
      .def_readonly("degree", &SvmSolution::degree)
      .def_readonly("coef0", &SvmSolution::coef0)
      .def_readonly("kkt_gap", &SvmSolution::kkt_gap)
      .def_readonly("kernel_spread", &SvmSolution::kernel_spread)
      .def_readonly("support_vectors", &SvmSolution::support_vectors)
      .def_readonly("weights", &SvmSolution::weights)
      .def_readonly("grid", &SvmSolution::grid);
}

}  // namespace

void register_svm(py::module_& parent) {
  py::module_ module = parent.def_submodule("svm");
  py::class_<SvmOptions>(module, "Options").def(py::init(&make_options));
  register_solution(module);
  module.def("fit", &fit);
  module.def("search", &search);
  module.def("check_finite", [](const Table& table) { released([&] { check_finite(table); }); });
  module.def(
      "solution", [](const Model& model) { return &SvmModel(model).solution(); },
      py::return_value_policy::reference_internal);
  module.def("has_pairwise_scores", [](const Model& model) { return SvmModel(model).has_pairwise_scores(); });
  module.def("with_pairwise_scores", [](const Model& model, bool pairwise) -> Model {
    return SvmModel(model).with_pairwise_scores(pairwise);
  });
}

}  // namespace hanbetsu::bindings
