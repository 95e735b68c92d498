#include "hanbetsu/model.hpp"

#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <array>
#include <system_error>

#include "areas.hpp"
#include "labels.hpp"
#include "table.hpp"

namespace hanbetsu::bindings {
namespace {

using namespace py::literals;
using Scoring = void (Model::*)(const Table&, std::span<double>) const;

template <class Work>
void score(const Model& model, const Table& table, const Work& work) {
  released_if_long(model.work_per_row() * static_cast<double>(table.rows), work);
}

void predict_into(const Model& model, const Table& table, std::span<std::int32_t> classes) {
  score(model, table, [&] { model.predict(table, classes); });
}

Array<std::int32_t> predict_codes(const Model& model, const Table& table) {
  Array<std::int32_t> codes(static_cast<py::ssize_t>(table.rows));
  predict_into(model, table, mutable_span_of(codes));
  return codes;
}

py::array predict(const Model& model, const Table& table, const py::array& labels) {
  if (static_cast<std::size_t>(labels.size()) != model.n_classes()) {
    throw InvalidInput("classes_ must hold one label per class. Fit the model again.");
  }
  std::array<std::int32_t, 64> few;  // Saves a small batch the making of a second array.
  if (table.rows > few.size()) return labels_at(labels, span_of(predict_codes(model, table)));
  const std::span classes(few.data(), table.rows);
  predict_into(model, table, classes);
  return labels_at(labels, classes);
}

// One value per row gives a 1-D array.
Array<double> values(const Model& model, const Table& table, Scoring scoring, std::size_t per_row) {
  const auto rows = static_cast<py::ssize_t>(table.rows);
  Array<double> out =
      per_row == 1 ? Array<double>(rows) : Array<double>({rows, static_cast<py::ssize_t>(per_row)});
  const std::span<double> span = mutable_span_of(out);
  score(model, table, [&] { (model.*scoring)(table, span); });
  return out;
}

py::bytes to_bytes(const Model& model) {
  return bytes_of(released([&] { return model.to_bytes(); }));
}

Model from_bytes(const py::bytes& bytes) {
  const std::string_view view = bytes;
  return released([&] { return Model::from_bytes(std::as_bytes(std::span(view))); });
}

void translate_file_error(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const std::filesystem::filesystem_error& error) {
    py::set_error(PyExc_OSError, py::make_tuple(error.code().default_error_condition().value(),
                                                error.code().message(), py::str(py::cast(error.path1()))));
  }
}

void register_rule(py::module_& module) {
  using Reals = std::vector<double>;
  py::class_<DecisionRule>(module, "DecisionRule")
      .def(py::init<Reals, Reals, std::optional<double>, std::optional<double>>(), "priors"_a = Reals{},
           "costs"_a = Reals{}, "min_probability"_a = py::none(), "min_score"_a = py::none())
      .def_readonly("priors", &DecisionRule::priors)
      .def_readonly("costs", &DecisionRule::costs)
      .def_readonly("min_probability", &DecisionRule::min_probability)
      .def_readonly("min_score", &DecisionRule::min_score);
}

void register_scoring(py::class_<Model>& model_class) {
  model_class.def("predict", &predict)
      .def("predict_codes", &predict_codes)
      .def("decision_function",
           [](const Model& model, const Table& table) {
             return values(model, table, &Model::decision_function, model.n_scores());
           })
      .def("predict_proba",
           [](const Model& model, const Table& table) {
             return values(model, table, &Model::predict_proba, model.n_classes());
           })
      .def("predict_log_proba", [](const Model& model, const Table& table) {
        return values(model, table, &Model::predict_log_proba, model.n_classes());
      });
}

void register_schema(py::class_<Model>& model_class) {
  model_class
      .def_property_readonly("class_labels", [](const Model& model) { return model.schema().class_labels; })
      .def_property_readonly("feature_names", [](const Model& model) { return model.schema().feature_names; })
      .def_property_readonly("metadata", [](const Model& model) { return model.schema().metadata; })
      .def("with_schema", [](const Model& model, py::handle labels, py::handle names, std::string metadata) {
        return model.with_schema({texts_of(labels), texts_of(names), std::move(metadata)});
      });
}

}  // namespace

void register_model(py::module_& module) {
  py::register_local_exception_translator(&translate_file_error);
  register_rule(module);
  py::class_<Model> model_class(module, "Model");
  model_class.def_property_readonly("kind", [](const Model& model) { return static_cast<int>(model.kind()); })
      .def_property_readonly("n_features", &Model::n_features)
      .def_property_readonly("n_classes", &Model::n_classes)
      .def_property_readonly("n_scores", &Model::n_scores)
      .def_property_readonly("has_probabilities", &Model::has_probabilities)
      .def_property_readonly("rule", [](const Model& model) { return model.rule(); })
      .def("with_rule", &Model::with_rule)
      .def("to_bytes", &to_bytes)
      .def_static("from_bytes", &from_bytes)
      .def("save",
           [](const Model& model, const std::filesystem::path& path) { released([&] { model.save(path); }); })
      .def_static(
          "load",
          [](const std::filesystem::path& path) { return released([&] { return Model::load(path); }); })
      .def(py::pickle(&to_bytes, &from_bytes));
  register_scoring(model_class);
  register_schema(model_class);
}

}  // namespace hanbetsu::bindings
