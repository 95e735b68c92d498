#include "table.hpp"

#include <bit>
#include <limits>
#include <memory>

#include "areas.hpp"
#include "labels.hpp"

namespace hanbetsu::bindings {
namespace {

py::array as_array(py::handle source) { return py::reinterpret_borrow<py::array>(source); }

// Subclasses are left to Python: one of them carries a mask.
bool is_plain_array(py::handle source) {
  return Py_TYPE(source.ptr()) == py::detail::npy_api::get().PyArray_Type_;
}

std::optional<Element> element_of_dtype(const py::dtype& dtype) {
  if (dtype.byteorder() == (std::endian::native == std::endian::little ? '>' : '<')) return std::nullopt;
  const auto size = static_cast<std::size_t>(dtype.itemsize());
  const auto narrowed = [size](Element widest) {
    return static_cast<Element>(static_cast<int>(widest) + 3 - std::countr_zero(size));
  };
  const char kind = dtype.kind();
  if (kind == 'f' && (size == 8 || size == 4)) return narrowed(Element::float64);
  if (kind == 'i') return narrowed(Element::int64);
  if (kind == 'u' || kind == 'b') return narrowed(Element::uint64);
  return std::nullopt;
}

Table strided_table(const py::array& array, Element element) {
  return {.rows = static_cast<std::size_t>(array.shape()[0]),
          .features = static_cast<std::size_t>(array.shape()[1]),
          .data = array.data(),
          .element = element,
          .row_stride = array.strides()[0] / array.itemsize(),
          .feature_stride = array.strides()[1] / array.itemsize()};
}

struct BorrowedDataset {
  BorrowedTable table;
  Array<std::int32_t> classes;
  py::object weights;
  Dataset dataset = {};
};

std::shared_ptr<Dataset> make_dataset(py::handle table, const Array<std::int32_t>& codes,
                                      const py::array& classes, const py::object& weights,
                                      py::handle feature_names) {
  auto owner = std::make_shared<BorrowedDataset>(BorrowedDataset{BorrowedTable(table), codes, weights});
  owner->dataset = {owner->table.table(),
                    span_of(codes),
                    static_cast<std::size_t>(classes.size()),
                    weights_of(weights),
                    {texts_of(classes.attr("tolist")()), texts_of(feature_names)}};
  return {owner, &owner->dataset};
}

}  // namespace

std::optional<Element> element_of_array(py::handle source, int dimensions) {
  if (!is_plain_array(source)) return std::nullopt;
  const py::array array = as_array(source);
  const bool aligned = (array.flags() & py::detail::npy_api::NPY_ARRAY_ALIGNED_) != 0;
  return aligned && array.ndim() == dimensions ? element_of_dtype(array.dtype()) : std::nullopt;
}

Column column_of(py::handle source) {
  const std::optional<Element> element = element_of_array(source, 1);
  if (!element) throw py::type_error("Expected an aligned 1-D array of numbers in native byte order.");
  const py::array array = as_array(source);
  return {array.data(), *element, static_cast<std::size_t>(array.shape()[0]),
          array.strides()[0] / array.itemsize()};
}

std::span<const double> weights_of(py::handle source) {
  if (source.is_none()) return {};
  const Column column = column_of(source);
  if (column.element != Element::float64 || (column.stride != 1 && column.size > 1)) {
    throw py::type_error("Expected contiguous float64 weights.");
  }
  return {static_cast<const double*>(column.data), column.size};
}

BorrowedTable::BorrowedTable(py::handle source) {
  if (const std::optional<Element> element = element_of_array(source, 2)) {
    owner_ = py::reinterpret_borrow<py::object>(source);
    table_ = strided_table(as_array(source), *element);
  } else if (py::isinstance<py::list>(source)) {
    borrow_columns(source);
  } else if (py::hasattr(source, "indptr")) {
    borrow_sparse(source);
  } else {
    throw py::type_error("Expected a 2-D array of numbers, a list of columns or a CSR matrix.");
  }
}

void BorrowedTable::borrow_columns(py::handle source) {
  owner_ = py::tuple(py::reinterpret_borrow<py::object>(source));
  columns_.reserve(py::len(owner_));
  for (const py::handle column : owner_) columns_.push_back(column_of(column));
  table_ = {.layout = Table::Layout::columns,
            .rows = columns_.empty() ? 0 : columns_.front().size,
            .features = columns_.size(),
            .columns = columns_};
}

void BorrowedTable::borrow_sparse(py::handle source) {
  const auto [rows, features] = source.attr("shape").cast<std::pair<std::size_t, std::size_t>>();
  if (features > std::numeric_limits<std::int32_t>::max()) {
    throw InvalidInput("A sparse X may have at most 2147483647 columns. Drop the empty ones.");
  }
  const Array<std::int64_t> starts(source.attr("indptr"));
  const Array<std::int32_t> indices(source.attr("indices"));
  const Array<double> values(source.attr("data"));
  owner_ = py::make_tuple(starts, indices, values);
  table_ = {.layout = Table::Layout::sparse,
            .rows = rows,
            .features = features,
            .row_starts = span_of(starts),
            .entry_features = span_of(indices),
            .entry_values = span_of(values)};
}

void register_table(py::module_& module) {
  using namespace py::literals;
  module.def("is_readable", [](py::handle array, int dimensions) {
    return element_of_array(array, dimensions).has_value();
  });
  module.def("is_table", [](py::handle array, py::ssize_t features) {
    return element_of_array(array, 2) && as_array(array).shape()[1] == features;
  });
  py::class_<Dataset, std::shared_ptr<Dataset>>(module, "Dataset")
      .def(py::init(&make_dataset), "table"_a, "codes"_a, "classes"_a, "weights"_a, "feature_names"_a);
}

}  // namespace hanbetsu::bindings
