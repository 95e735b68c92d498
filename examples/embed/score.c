/* Scores rows of numbers from standard input with a saved model:
 *
 *     score model.hbt < rows.txt
 *
 * Prints each row's label, then its probabilities, or its decision values if the model has none.
 */
#include <hanbetsu/hanbetsu.h>
#include <stdio.h>
#include <stdlib.h>

static void fail(const char* message) {
  fprintf(stderr, "%s\n", message);
  exit(EXIT_FAILURE);
}

static void check(int status) {
  if (status != HANBETSU_OK) fail(hanbetsu_last_error());
}

/* Returns 0 at the end of the input. */
static int read_row(double* row, size_t n_features) {
  for (size_t j = 0; j < n_features; ++j) {
    const int read = scanf("%lf", &row[j]);
    if (read == EOF && j == 0) return 0;
    if (read != 1) fail("Each row needs one number per feature, separated by spaces.");
  }
  return 1;
}

int main(int argc, char** argv) {
  if (argc != 2) fail("usage: score MODEL < ROWS");
  hanbetsu_model* model;
  check(hanbetsu_load(argv[1], &model));

  const int probabilities = hanbetsu_has_probabilities(model);
  const size_t n_features = hanbetsu_n_features(model);
  const size_t n_values = probabilities ? hanbetsu_n_classes(model) : hanbetsu_n_scores(model);
  double* row = malloc((n_features + n_values) * sizeof *row);
  if (row == NULL) fail("There is not enough memory.");
  double* values = row + n_features;

  while (read_row(row, n_features)) {
    int32_t class_index;
    check(hanbetsu_predict(model, row, 1, n_features, &class_index));
    check(probabilities ? hanbetsu_predict_proba(model, row, 1, n_features, values)
                        : hanbetsu_decision_function(model, row, 1, n_features, values));
    printf("%s", hanbetsu_class_label(model, (size_t)class_index));
    for (size_t k = 0; k < n_values; ++k) printf("\t%.17g", values[k]);
    printf("\n");
  }

  free(row);
  hanbetsu_free(model);
  return EXIT_SUCCESS;
}
