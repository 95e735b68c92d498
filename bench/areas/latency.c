/* latency MODEL ROWS: scores the float64 rows of a binary file one at a time. Prints the mean, median and
 * 99th percentile of a call in seconds, then each row's class. The percentiles include one reading of the
 * clock. */
#include <hanbetsu/hanbetsu.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { calls = 20000, most_values = 1 << 20 };

static double rows[most_values];
static double seconds[calls];

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)(time.tv_sec % 100000) + 1e-9 * (double)time.tv_nsec;
}

static int by_value(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static int32_t predict(const hanbetsu_model* model, size_t n_features, size_t row) {
  int32_t class_index = -1;
  if (hanbetsu_predict(model, rows + row * n_features, 1, n_features, &class_index) != HANBETSU_OK) abort();
  return class_index;
}

int main(int argc, char** argv) {
  hanbetsu_model* model = NULL;
  if (argc != 3 || hanbetsu_load(argv[1], &model) != HANBETSU_OK) return EXIT_FAILURE;
  FILE* file = fopen(argv[2], "rb");
  if (file == NULL) return EXIT_FAILURE;
  const size_t n_features = hanbetsu_n_features(model);
  const size_t n_rows = fread(rows, sizeof *rows, most_values, file) / n_features;
  fclose(file);

  for (size_t call = 0; call < calls; ++call) {
    const double start = now();
    predict(model, n_features, call % n_rows);
    seconds[call] = now() - start;
  }
  const double start = now();
  for (size_t call = 0; call < calls; ++call) predict(model, n_features, call % n_rows);
  const double mean = (now() - start) / calls;

  qsort(seconds, calls, sizeof *seconds, by_value);
  printf("%g %g %g\n", mean, seconds[calls / 2], seconds[calls / 100 * 99]);
  for (size_t row = 0; row < n_rows; ++row) printf("%d\n", predict(model, n_features, row));
  hanbetsu_free(model);
  return EXIT_SUCCESS;
}
