#include "hanbetsu/formula.hpp"

#include "areas.hpp"
#include "table.hpp"

namespace hanbetsu::bindings {
namespace {

py::tuple formula_of(const Model& model) {
  const DiscriminantFormula formula = released([&] { return discriminant_formula(model); });
  py::list distances;
  for (const DistanceFormula& distance : formula.distances) {
    distances.append(py::make_tuple(flat(distance.mean), flat(distance.projection), flat(distance.diagonal)));
  }
  return py::make_tuple(flat(formula.centre), flat(formula.intercepts), flat(formula.coefficients),
                        distances);
}

}  // namespace

void register_formula(py::module_& module) { module.def("discriminant_formula", &formula_of); }

}  // namespace hanbetsu::bindings
