// Eigen's solver cannot be interrupted. A large problem therefore goes to a thread of its own, which an
// interrupted call leaves to finish unheeded.
#include "discriminant/eigenvectors.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <chrono>
#include <future>
#include <memory>
#include <system_error>
#include <thread>
#include <utility>

#include "discriminant/factor.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

// The solver takes a tenth of a second at the first size, and some seconds at the second.
constexpr std::size_t most_inline_size = 400;
constexpr std::size_t most_size = 2048;

Matrix solve(const Matrix& symmetric, std::size_t count) {
  const auto size = static_cast<Eigen::Index>(symmetric.rows());
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXd(Eigen::Map<const Eigen::MatrixXd>(symmetric.row(0), size, size)));
  if (solver.info() != Eigen::Success) refuse("The classes are too far apart for float64. Rescale X.");
  const double* const values = solver.eigenvalues().data();
  const std::size_t last = symmetric.rows() - 1;
  std::size_t found = 0;
  while (found < count && values[last - found] > rank_tolerance * values[last]) ++found;
  Matrix vectors = Matrix::uninitialised(found, symmetric.rows());
  for (std::size_t i = 0; i < found; ++i) {
    std::copy_n(solver.eigenvectors().data() + (last - i) * symmetric.rows(), symmetric.rows(),
                vectors.row(i));
  }
  return vectors;
}

}  // namespace

Matrix leading_eigenvectors(Matrix symmetric, std::size_t count) {
  if (symmetric.rows() > most_size) {
    refuse("Canonical axes need at most ", most_size, " classes or features. Use fewer of either.");
  }
  if (symmetric.rows() <= most_inline_size) return solve(symmetric, count);
  const auto task = std::make_shared<std::packaged_task<Matrix()>>(
      [owned = std::move(symmetric), count] { return solve(owned, count); });
  std::future<Matrix> vectors = task->get_future();
  try {
    std::thread([task] { (*task)(); }).detach();
  } catch (const std::system_error&) {
    (*task)();  // The system has no more threads to give.
  }
  while (vectors.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) check_interrupt();
  return vectors.get();
}

}  // namespace hanbetsu
