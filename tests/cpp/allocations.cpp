// A program of its own, since it replaces the allocator to count its calls.
#include <doctest/doctest.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <new>

#include "runtime/range.hpp"
#include "support.hpp"

namespace {

std::atomic<std::size_t> allocations = 0;

}  // namespace

void* operator new(std::size_t size, std::align_val_t alignment) {
  ++allocations;
  const auto step = static_cast<std::size_t>(alignment);
  void* memory = std::aligned_alloc(step, hanbetsu::round_up(size + 1, step));
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void* operator new(std::size_t size) {
  return operator new(size, std::align_val_t{alignof(std::max_align_t)});
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }

namespace hanbetsu::testing {

TEST_CASE("scoring allocates nothing once warm") {
  for (const std::filesystem::path& path : model_files()) {
    INFO(path.filename().string());
    const Model model = Model::load(path);
    const std::vector<double> rows = normal_values(20 * model.n_features(), 1);
    for (const std::size_t count : {1, 20}) {
      const Table table = Table::row_major(rows.data(), count, model.n_features());
      Answers answers(model, table);
      const std::size_t before = allocations;
      model.predict(table, answers.classes);
      model.decision_function(table, answers.scores);
      if (model.has_probabilities()) model.predict_proba(table, answers.probabilities);
      const std::size_t after = allocations;
      CHECK(before > 0);
      CHECK(after == before);
    }
  }
}

}  // namespace hanbetsu::testing
