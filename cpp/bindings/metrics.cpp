// Results cross as plain tuples; hanbetsu.metrics gives them names.
#include "hanbetsu/metrics.hpp"

#include <pybind11/stl.h>

#include <cmath>
#include <tuple>
#include <utility>

#include "areas.hpp"
#include "table.hpp"

namespace hanbetsu::bindings {
namespace {

using namespace py::literals;
using Number = std::optional<double>;

template <class Work>
auto over_rows(std::size_t rows, const Work& work) {
  constexpr double work_per_row = 30;
  return released_if_long(work_per_row * static_cast<double>(rows), work);
}

// Defines name(labels, scores, weights, *options) as metric(Scored, options...).
template <class... Options, class Metric>
void define(py::module_& module, const char* name, Metric metric) {
  module.def(name,
             [metric](const Column& labels, const Column& scores, py::handle weights, Options... options) {
               return metric(Scored{labels, scores, weights_of(weights)}, options...);
             });
}

// The usual call, with nothing to convert or explain. Anything else gives None.
Number plain_auc(py::handle labels, py::handle scores) {
  if (!element_of_array(labels, 1) || !element_of_array(scores, 1)) return {};
  const Scored data{column_of(labels), column_of(scores)};
  try {
    const double auc = over_rows(data.scores.size, [&] { return roc_auc(data); });
    return std::isnan(auc) ? Number() : auc;
  } catch (const UnknownPositiveClass&) {
    return {};
  }
}

template <auto Curve>
py::tuple curve(const Scored& data, bool drop_intermediate, bool exact_integers) {
  const auto room = static_cast<py::ssize_t>(data.scores.size + 1);
  Array<double> x(room);
  Array<double> y(room);
  Array<double> thresholds(room);
  Array<std::uint64_t> integers(exact_integers ? room : 0);
  const CurveBuffers out{mutable_span_of(x), mutable_span_of(y), mutable_span_of(thresholds),
                         mutable_span_of(integers)};
  const auto size = static_cast<py::ssize_t>(
      over_rows(data.scores.size, [&] { return Curve(data, out, drop_intermediate); }));
  for (Array<double>* array : {&x, &y, &thresholds}) array->resize({size}, false);
  if (exact_integers) integers.resize({size}, false);
  return py::make_tuple(x, y, thresholds, integers);
}

void register_areas(py::module_& module) {
  py::enum_<Axis>(module, "Axis")
      .value("false_positive_rate", Axis::false_positive_rate)
      .value("specificity", Axis::specificity)
      .value("sensitivity", Axis::sensitivity);
  module.def("plain_auc", &plain_auc);
  define(module, "count_pairs", [](const Scored& data) {
    const PairCount pairs = over_rows(data.scores.size, [&] { return count_pairs(data); });
    return std::tuple(pairs.twice_wins, pairs.positives, pairs.negatives);
  });
  define(module, "roc_auc",
         [](const Scored& data) { return over_rows(data.scores.size, [&] { return roc_auc(data); }); });
  define(module, "average_precision", [](const Scored& data) {
    return over_rows(data.scores.size, [&] { return average_precision(data); });
  });
  define<Axis, double, double>(
      module, "partial_auc", [](const Scored& data, Axis axis, double low, double high) {
        const PartialAuc result = released([&] { return partial_auc(data, axis, {low, high}); });
        return std::tuple(result.area, result.standardized);
      });
  module.def("pairwise_auc", [](const Array<std::int32_t>& classes, const std::vector<Column>& scores) {
    return array_of(released([&] { return pairwise_auc(span_of(classes), scores); }),
                    {scores.size(), scores.size()});
  });
}

void register_curves(py::module_& module) {
  define<bool, bool>(module, "roc_curve", &curve<roc_curve>);
  define<bool, bool>(module, "precision_recall_curve", &curve<precision_recall_curve>);
  define<Number, Number, Number>(module, "best_threshold", [](const Scored& data, auto... goal) {
    const Threshold best = released([&] { return best_threshold(data, {goal...}); });
    return std::tuple(best.threshold, best.sensitivity, best.specificity, best.integer_threshold);
  });
}

auto fields_of(const AucComparison& test) {
  return std::tuple(test.difference, test.z, test.p_value, test.low, test.high, test.auc_a, test.auc_b,
                    test.variance);
}

void register_inference(py::module_& module) {
  define<double, int, std::size_t, std::uint64_t>(
      module, "auc_interval", [](const Scored& data, double level, int method, auto... bootstrap) {
        const IntervalOptions options{level, static_cast<IntervalMethod>(method), bootstrap...};
        const auto [auc, variance, low, high] = released([&] { return auc_interval(data, options); });
        return std::tuple(auc, variance, low, high);
      });
  define<Column, double>(module, "compare_auc", [](const Scored& data, const Column& other, double level) {
    return fields_of(released([&] { return compare_auc(data, other, level); }));
  });
  define<Column, Column, double>(
      module, "compare_independent_auc",
      [](const Scored& a, const Column& labels, const Column& scores, double level) {
        return fields_of(released([&] { return compare_independent_auc(a, {labels, scores}, level); }));
      });
}

Array<double> matrix_of(const Outcomes& outcomes) {
  return array_of<double>({outcomes.tn, outcomes.fp, outcomes.fn, outcomes.tp}, {2, 2});
}

// With many classes the matrix is far larger than the labels, and NumPy's zeros cost nothing until touched.
Array<std::int64_t> confusion_counts(const Array<std::int32_t>& truth, const Array<std::int32_t>& predicted,
                                     std::size_t n_classes) {
  const std::size_t side = n_classes <= most_tabled_classes ? n_classes : 0;  // The core refuses more.
  Array<std::int64_t> matrix =
      py::module_::import("numpy").attr("zeros")(py::make_tuple(side, side), "int64");
  const std::span<std::int64_t> cells = mutable_span_of(matrix);
  over_rows(span_of(truth).size(),
            [&] { add_confusion_counts(span_of(truth), span_of(predicted), n_classes, cells); });
  return matrix;
}

py::tuple rates_of(const Array<double>& matrix) {
  const auto n_classes = static_cast<std::size_t>(py::len(matrix));
  const ConfusionRates rates =
      over_rows(n_classes * n_classes, [&] { return confusion_rates(span_of(matrix), n_classes); });
  py::list classes;
  for (const ClassRates& one : rates.classes) {
    const auto [tp, fn, fp, tn] = one.outcomes;
    classes.append(py::dict("tp"_a = tp, "fn"_a = fn, "fp"_a = fp, "tn"_a = tn, "f1"_a = one.f1,
                            "sensitivity"_a = one.sensitivity, "specificity"_a = one.specificity,
                            "precision"_a = one.precision, "npv"_a = one.npv));
  }
  return py::make_tuple(
      classes, py::dict("accuracy"_a = rates.accuracy, "baseline_accuracy"_a = rates.baseline_accuracy,
                        "balanced_accuracy"_a = rates.balanced_accuracy, "mcc"_a = rates.mcc));
}

void register_confusion(py::module_& module) {
  py::class_<Proportion>(module, "Proportion")
      .def("__float__", &Proportion::value)
      .def("wilson_interval", [](const Proportion& proportion, double level) {
        const auto [low, high] = proportion.wilson_interval(level);
        return std::pair(low, high);
      });
  module.def("confusion_matrix", [](const Array<std::int32_t>& truth, const Array<std::int32_t>& predicted,
                                    std::size_t n_classes, py::handle weights) {
    const std::span<const double> row_weights = weights_of(weights);
    const std::vector<double> matrix = over_rows(span_of(truth).size() + n_classes * n_classes, [&] {
      return confusion_matrix(span_of(truth), span_of(predicted), n_classes, row_weights);
    });
    return array_of(matrix, {n_classes, n_classes});
  });
  module.def("confusion_counts", &confusion_counts);
  module.def("binary_confusion_matrix", [](const Column& truth, const Column& predicted) -> py::object {
    const std::optional<Outcomes> outcomes =
        over_rows(truth.size, [&] { return count_outcomes(truth, predicted); });
    return outcomes ? py::object(matrix_of(*outcomes)) : py::none();
  });
  module.def("at_prevalence", [](double tp, double fn, double fp, double tn, double prevalence) {
    return matrix_of(at_prevalence({tp, fn, fp, tn}, prevalence));
  });
  module.def("confusion_rates", &rates_of);
}

}  // namespace

void register_metrics(py::module_& parent) {
  py::module_ module = parent.def_submodule("metrics");
  py::register_local_exception<UnknownPositiveClass>(module, "UnknownPositiveClass", PyExc_ValueError);
  register_areas(module);
  register_curves(module);
  register_inference(module);
  register_confusion(module);
}

}  // namespace hanbetsu::bindings
