#include "hanbetsu/discriminant.hpp"

#include <pybind11/stl.h>

#include "areas.hpp"
#include "table.hpp"

namespace hanbetsu::bindings {
namespace {

using namespace py::literals;
using View = DiscriminantModel;

Array<double> table_of(std::span<const Test> tests) {
  std::vector<double> values;
  for (const Test& test : tests)
    values.insert(values.end(), {test.statistic, test.df1, test.df2, test.p_value});
  return array_of(values, {tests.size(), std::size_t{4}});
}

// Returns a table of `per_row` values a row, which fill(span) computes.
template <class Fill>
Array<double> rows_of(const Table& table, std::size_t per_row, const Fill& fill) {
  Array<double> out({table.rows, per_row});
  const std::span<double> values = mutable_span_of(out);
  released([&] { fill(values); });
  return out;
}

// A model, and whether it needs a warning.
py::tuple fitted(Model model) {
  const bool singular = !View(model).regularisation().singular.empty();
  return py::make_tuple(std::move(model), singular);
}

py::tuple fit(const Dataset& data, const DiscriminantOptions& options, const DecisionRule& rule) {
  const auto features = static_cast<double>(data.table.features);
  const double work =
      (static_cast<double>(data.table.rows) + static_cast<double>(data.n_classes) * features) * features *
      (features + 24);
  return fitted(released_if_long(work, [&] { return fit_discriminant(data, options, rule); }));
}

py::tuple out_of_fold(const Dataset& data, const Array<std::int64_t>& folds,
                      const DiscriminantOptions& options, const DecisionRule& rule) {
  const HeldOut result =
      released([&] { return discriminant_out_of_fold(data, span_of(folds), options, rule); });
  return py::make_tuple(flat(result.classes), flat(result.scores), flat(result.probabilities));
}

py::tuple explain(const View& view, const Table& table) {
  Explanation result;
  const Array<double> contributions = rows_of(
      table, view.model().n_features(), [&](std::span<double> out) { result = view.explain(table, out); });
  return py::make_tuple(contributions, flat(result.baselines), flat(result.chosen), flat(result.rival));
}

py::dict summary(const View& view) {
  const DiscriminantSummary result = released([&] { return view.summary(); });
  const std::span<const Test> box_m(result.box_m ? &*result.box_m : nullptr, result.box_m ? 1 : 0);
  return py::dict("eigenvalues"_a = flat(result.eigenvalues), "ratios"_a = flat(result.ratios),
                  "correlations"_a = flat(result.correlations),
                  "wilks_lambdas"_a = flat(result.wilks_lambdas),
                  "wilks_tests"_a = table_of(result.wilks_tests),
                  "standardised"_a = flat(result.standardised), "structure"_a = flat(result.structure),
                  "univariate"_a = table_of(result.univariate), "box_m"_a = table_of(box_m));
}

void register_moments(py::module_& module) {
  py::class_<Moments>(module, "Moments")
      .def(py::init([](const Dataset& data, bool quadratic) {
        return released([&] { return Moments(data, quadratic); });
      }))
      .def("merged", [](const Moments& self,
                        const Moments& other) { return released([&] { return self.merged(other); }); })
      .def("among", [](const Moments& self, const std::vector<std::size_t>& positions,
                       std::size_t n_classes) { return self.among(positions, n_classes); })
      .def(py::pickle([](const Moments& self) { return bytes_of(self.to_bytes()); },
                      [](const py::bytes& bytes) {
                        const std::string_view text = bytes;
                        return Moments::from_bytes(std::as_bytes(std::span(text)));
                      }));
}

void register_parameters(py::class_<View>& view_class) {
  using Getter = std::vector<double> (View::*)() const;
  const std::initializer_list<std::pair<const char*, Getter>> getters = {
      {"means", &View::means},
      {"covariances", &View::covariances},
      {"canonical_correlations", &View::canonical_correlations},
      {"between_covariance", &View::between_covariance},
      {"separation", &View::separation}};
  for (const auto& [name, getter] : getters) {
    view_class.def(
        name, [get = getter](const View& view) { return flat(released([&] { return (view.*get)(); })); });
  }
  view_class.def("priors", [](const View& view) { return flat(view.priors()); })
      .def("class_weights", [](const View& view) { return flat(view.class_weights()); })
      .def("regularisation",
           [](const View& view) {
             const Regularisation& done = view.regularisation();
             return py::make_tuple(flat(done.shrinkage), done.singular, done.dropped_features,
                                   done.separating_features);
           })
      .def("linear_form",
           [](const View& view) {
             const LinearForm form = view.linear_form();
             return py::make_tuple(flat(form.coefficients), flat(form.intercepts));
           })
      .def("canonical_axes", [](const View& view) {
        const CanonicalAxes& axes = *released([&] { return &view.canonical_axes(); });
        return py::make_tuple(flat(axes.directions), flat(axes.eigenvalues), flat(axes.ratios));
      });
}

void register_view(py::module_& module) {
  py::class_<View> view_class(module, "View");
  register_parameters(view_class);
  view_class.def(py::init<Model>())
      .def("moments", &View::moments)
      .def("expected_error", &View::expected_error)
      .def("explain", &explain)
      .def("summary", &summary)
      .def("fisher_criterion",
           [](const View& view, const Array<double>& direction) {
             return view.fisher_criterion(span_of(direction));
           })
      .def("correlated_groups",
           [](const View& view, const std::vector<std::size_t>& features) {
             return view.correlated_groups(features);
           })
      .def("distances",
           [](const View& view, const Table& table, bool as_tails) {
             return rows_of(table, view.model().n_classes(), [&](std::span<double> out) {
               as_tails ? view.typicality(table, out) : view.mahalanobis(table, out);
             });
           })
      .def("transform", [](const View& view, const Table& table, std::size_t n_axes) {
        return rows_of(table, n_axes, [&](std::span<double> out) { view.transform(table, n_axes, out); });
      });
}

}  // namespace

void register_discriminant(py::module_& parent) {
  py::module_ module = parent.def_submodule("discriminant");
  py::class_<DiscriminantOptions>(module, "Options")
      .def(py::init<bool, double, bool, double, double, double>());
  register_moments(module);
  register_view(module);
  module.def("fit", &fit);
  module.def("fit_moments",
             [](const Moments& moments, const DiscriminantOptions& options, const DecisionRule& rule) {
               return fitted(released([&] { return fit_discriminant(moments, options, {}, rule); }));
             });
  module.def("from_statistics",
             [](const Array<double>& means, std::size_t n_classes, const Array<double>& covariances,
                bool quadratic, const DecisionRule& rule) {
               return released([&] {
                 return discriminant_from_statistics(span_of(means), n_classes, span_of(covariances),
                                                     quadratic, {}, rule);
               });
             });
  module.def("out_of_fold", &out_of_fold);
  module.def("leave_pair_out_auc", [](const Dataset& data, const DiscriminantOptions& options) {
    return released([&] { return discriminant_leave_pair_out_auc(data, options); });
  });
}

}  // namespace hanbetsu::bindings
