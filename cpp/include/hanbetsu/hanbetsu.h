/* Scoring with a saved model from C, or from any language that can call C.
 *
 * A model never changes, so any number of threads may score with it at once. Rows and results are row-major.
 * Once a thread has scored a batch, a batch of that size or less allocates nothing, unless it is large enough
 * to be shared between threads.
 */
#ifndef HANBETSU_H
#define HANBETSU_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hanbetsu_model hanbetsu_model;

/* What the calls that can fail return. After a failure the output's contents are unspecified. */
enum hanbetsu_status { /* NOLINT(performance-enum-size) */
                       HANBETSU_OK = 0,
                       HANBETSU_INVALID_INPUT =
                           1, /* A damaged model file, NaN in a row, a wrong size, a null pointer. */
                       HANBETSU_FILE_ERROR = 2, /* The system could not read the file. */
                       HANBETSU_OUT_OF_MEMORY = 3,
                       HANBETSU_OTHER_ERROR = 4
};

/* Why this thread's latest failed call failed. Never null; overwritten by the thread's next failure. */
const char* hanbetsu_last_error(void);

/* Both set *out to a new model, or to null on failure. The path is UTF-8. The bytes are not kept. */
int hanbetsu_load(const char* path, hanbetsu_model** out);
int hanbetsu_load_bytes(const void* data, size_t size, hanbetsu_model** out);

/* Null is allowed. */
void hanbetsu_free(hanbetsu_model* model);

/* Writes one class index per row, chosen by the model's decision rule. */
int hanbetsu_predict(const hanbetsu_model* model, const double* rows, size_t n_rows, size_t n_features,
                     int32_t* class_index);

/* Both write hanbetsu_n_classes values per row, and fail unless hanbetsu_has_probabilities. */
int hanbetsu_predict_proba(const hanbetsu_model* model, const double* rows, size_t n_rows, size_t n_features,
                           double* out);
int hanbetsu_predict_log_proba(const hanbetsu_model* model, const double* rows, size_t n_rows,
                               size_t n_features, double* out);

/* Writes hanbetsu_n_scores values per row. With two classes that is one, and above 0 it favours class 1. */
int hanbetsu_decision_function(const hanbetsu_model* model, const double* rows, size_t n_rows,
                               size_t n_features, double* out);

/* Each gives 0 for a null model. */
size_t hanbetsu_n_features(const hanbetsu_model* model);
size_t hanbetsu_n_classes(const hanbetsu_model* model);
size_t hanbetsu_n_scores(const hanbetsu_model* model);
int hanbetsu_has_probabilities(const hanbetsu_model* model);

/* UTF-8 text that lives as long as the model. Null if the index is out of range, or for a feature of a model
 * that was fitted without names. */
const char* hanbetsu_class_label(const hanbetsu_model* model, size_t index);
const char* hanbetsu_feature_name(const hanbetsu_model* model, size_t index);

/* Caps the threads that one call may use, for the whole process. At 1 the library never starts a thread. */
int hanbetsu_set_num_threads(int count);

/* The library's version, as "major.minor.patch". */
const char* hanbetsu_version(void);

#ifdef __cplusplus
}
#endif

#endif
