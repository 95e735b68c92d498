// The C interface: pointers become views, and exceptions become a status and a message.
#include <array>
#include <cstdio>
#include <filesystem>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hanbetsu/hanbetsu.h"
#include "hanbetsu/model.hpp"
#include "hanbetsu/runtime.hpp"
#include "runtime/refuse.hpp"

using hanbetsu::Model;

struct hanbetsu_model {
  explicit hanbetsu_model(Model loaded) : model(std::move(loaded)) {
    for (std::size_t k = 0; k < model.n_classes(); ++k) labels.push_back(model.schema().class_label(k));
  }

  Model model;
  std::vector<std::string> labels;
};

namespace {

// Of fixed size, so that running out of memory can be reported too.
thread_local std::array<char, 1024> last_error = {};

int report(hanbetsu_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

template <class Work>
int guarded(const Work& work) {
  try {
    work();
    return HANBETSU_OK;
  } catch (const hanbetsu::InvalidInput& error) {
    return report(HANBETSU_INVALID_INPUT, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return report(HANBETSU_FILE_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return report(HANBETSU_OUT_OF_MEMORY, "There is not enough memory.");
  } catch (const std::exception& error) {
    return report(HANBETSU_OTHER_ERROR, error.what());
  }
}

void require(const void* pointer, std::string_view name) {
  if (pointer == nullptr) hanbetsu::refuse(name, " is a null pointer. Pass a valid address.");
}

template <class Load>
int load_with(hanbetsu_model** out, const Load& load) {
  return guarded([&] {
    require(static_cast<const void*>(out), "The place for the model");
    *out = nullptr;
    *out = new hanbetsu_model(load());
  });
}

template <class T>
int score(void (Model::*method)(const hanbetsu::Table&, std::span<T>) const, const hanbetsu_model* handle,
          const hanbetsu::Table& table, T* out, std::size_t per_row) {
  return guarded([&] {
    require(handle, "The model");
    if (table.rows > 0) require(out, "The output");
    (handle->model.*method)(table, {out, table.rows * per_row});
  });
}

const char* text_at(const std::vector<std::string>& texts, std::size_t index) {
  return index < texts.size() ? texts[index].c_str() : nullptr;
}

constexpr auto table_of = hanbetsu::Table::row_major<double>;

}  // namespace

const char* hanbetsu_last_error() { return last_error.data(); }

int hanbetsu_load(const char* path, hanbetsu_model** out) {
  return load_with(out, [&] {
    require(path, "The path");
    const std::string_view text = path;
    return Model::load(std::u8string(text.begin(), text.end()));
  });
}

int hanbetsu_load_bytes(const void* data, size_t size, hanbetsu_model** out) {
  return load_with(out, [&] {
    require(data, "The data");
    return Model::from_bytes({static_cast<const std::byte*>(data), size});
  });
}

void hanbetsu_free(hanbetsu_model* model) { delete model; }

int hanbetsu_predict(const hanbetsu_model* model, const double* rows, size_t n_rows, size_t n_features,
                     int32_t* class_index) {
  return score(&Model::predict, model, table_of(rows, n_rows, n_features), class_index, 1);
}

int hanbetsu_predict_proba(const hanbetsu_model* model, const double* rows, size_t n_rows, size_t n_features,
                           double* out) {
  return score(&Model::predict_proba, model, table_of(rows, n_rows, n_features), out,
               hanbetsu_n_classes(model));
}

int hanbetsu_predict_log_proba(const hanbetsu_model* model, const double* rows, size_t n_rows,
                               size_t n_features, double* out) {
  return score(&Model::predict_log_proba, model, table_of(rows, n_rows, n_features), out,
               hanbetsu_n_classes(model));
}

int hanbetsu_decision_function(const hanbetsu_model* model, const double* rows, size_t n_rows,
                               size_t n_features, double* out) {
  return score(&Model::decision_function, model, table_of(rows, n_rows, n_features), out,
               hanbetsu_n_scores(model));
}

size_t hanbetsu_n_features(const hanbetsu_model* model) {
  return model != nullptr ? model->model.n_features() : 0;
}

size_t hanbetsu_n_classes(const hanbetsu_model* model) { return model != nullptr ? model->labels.size() : 0; }

size_t hanbetsu_n_scores(const hanbetsu_model* model) {
  return model != nullptr ? model->model.n_scores() : 0;
}

int hanbetsu_has_probabilities(const hanbetsu_model* model) {
  return model != nullptr && model->model.has_probabilities() ? 1 : 0;
}

const char* hanbetsu_class_label(const hanbetsu_model* model, size_t index) {
  return model != nullptr ? text_at(model->labels, index) : nullptr;
}

const char* hanbetsu_feature_name(const hanbetsu_model* model, size_t index) {
  return model != nullptr ? text_at(model->model.schema().feature_names, index) : nullptr;
}

int hanbetsu_set_num_threads(int count) {
  return guarded([&] { hanbetsu::set_num_threads(count); });
}

const char* hanbetsu_version() { return HANBETSU_VERSION; }
