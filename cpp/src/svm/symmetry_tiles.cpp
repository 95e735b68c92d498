#include "svm/symmetry_tiles.hpp"

#include "runtime/simd.hpp"

namespace hanbetsu {
namespace svm {
namespace {

using V = Vec<double>;
constexpr std::size_t width = lanes<double>;

// Asks for a block in the order in which it lies, which is how memory serves it fastest.
template <class T>
struct Sweep {
  const T* line;
  std::size_t length;
  std::size_t stride;
  std::size_t done = 0;

  void advance() {
    prefetch<Cache::second>(line + done);
    done += width;
    if (done < length) return;
    done = 0;
    line += stride;
  }
};

template <class T>
[[gnu::flatten]] bool mirrors(const MirroredBlocks& blocks) {
  const MirroredBlocks job = blocks;
  const auto* const upper = static_cast<const T*>(job.upper);
  const auto* const lower = static_cast<const T*>(job.lower);
  const auto size_of = [](V x) { return max(x, -x); };
  Sweep<T> right{upper + job.columns, job.columns, job.stride};
  Sweep<T> below{lower + job.columns * job.stride, job.rows, job.stride};
  V excess{};  // Stays 0, unless a pair is apart or not finite.
  for (std::size_t i = 0; i < job.rows; i += width) {
    for (std::size_t j = 0; j < job.columns; j += width) {
      V images[width];
      unroll<width>([&](auto s) {
        below.advance();
        images[s] = load_as<double>(lower + (j + s) * job.stride + i);
      });
      transpose(images);
      const V roots = load(job.column_roots + j);
      V own{};
      unroll<width>([&](auto s) {
        right.advance();
        const V values = load_as<double>(upper + (i + s) * job.stride + j);
        const V room = symmetry_allowance * (size_of(values) + job.row_roots[i + s] * roots);
        own += max(V{}, size_of(values - images[s]) - room);
      });
      excess += own;
    }
  }
  return sum_of(excess) == 0;
}

}  // namespace
}  // namespace svm

template <>
const svm::SymmetryTiles& tiles_for<svm::SymmetryTiles, ThisIsa>() {
  static constexpr svm::SymmetryTiles table{svm::mirrors<double>, svm::mirrors<float>};
  return table;
}

}  // namespace hanbetsu
