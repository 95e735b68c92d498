// The least that some work can take: bare loops that only move its bytes, or only do its multiply-adds.
#include <stddef.h>
#include <stdint.h>

typedef double Vector __attribute__((vector_size(VECTOR_BYTES)));
typedef long long Bits __attribute__((vector_size(VECTOR_BYTES), aligned(1)));
typedef long long Pair __attribute__((vector_size(16)));

#ifdef __SSE2__
#include <emmintrin.h>
#define WRITE(to, value) _mm_stream_si128(to, value)  // Saves reading the target first.
#else
#define WRITE(to, value) (*(to) = (value))
#endif

enum { line = 64, page = 4096, lead = 2 * page, task_pages = 64, chains = 12, task_steps = 1 << 11 };

// Reads `source`, asking for it ahead, and writes at the same pace to `target`, which has a line to spare.
long long move(const char* source, size_t source_bytes, char* target, size_t target_bytes) {
  const size_t pages = source_bytes / page;
  const size_t lines = target_bytes / line;
  Pair* const pairs = (Pair*)(target + -(uintptr_t)target % line);
  long long total = 0;
#pragma omp parallel for schedule(dynamic) reduction(^ : total)
  for (size_t first = 0; first < pages; first += task_pages) {
    Bits seen = {0};
    for (size_t p = first; p < first + task_pages && p < pages; ++p) {
      for (const char* at = source + p * page; at < source + (p + 1) * page; at += line) {
        __builtin_prefetch(at + lead, 0, 2);
        for (size_t v = 0; v < line / sizeof(Bits); ++v) seen ^= ((const Bits*)at)[v];
      }
      for (size_t n = p * lines / pages, end = (p + 1) * lines / pages; n < end; ++n) {
        for (size_t v = 0; v < line / sizeof(Pair); ++v)
          WRITE(pairs + n * (line / sizeof(Pair)) + v, (Pair){1});
      }
    }
    for (size_t v = 0; v < sizeof(Bits) / sizeof(long long); ++v) total ^= seen[v];
  }
  return total;
}

// Does this many floating-point operations in registers, in float64.
double compute(double operations) {
  const size_t tasks = (size_t)(operations / (2.0 * chains * task_steps * VECTOR_BYTES / sizeof(double)));
  double total = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : total)
  for (size_t task = 0; task < tasks; ++task) {
    Vector sums[chains];
    for (size_t c = 0; c < chains; ++c) sums[c] = (Vector){(double)task} + (double)c;
    for (size_t step = 0; step < task_steps; ++step) {
      for (size_t c = 0; c < chains; ++c) sums[c] = sums[c] * 0.75 + 1;
    }
    for (size_t c = 1; c < chains; ++c) sums[0] += sums[c];
    for (size_t v = 0; v < VECTOR_BYTES / sizeof(double); ++v) total += sums[0][v];
  }
  return total;
}
