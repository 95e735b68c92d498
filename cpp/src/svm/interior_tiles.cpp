#include "svm/interior_tiles.hpp"

#include "runtime/simd.hpp"

namespace hanbetsu {
namespace svm {
namespace {

using V = Vec<double>;
constexpr std::size_t width = lanes<double>;

V stepped(double* values, const double* changes, V step) {
  const V moved = fma(step, load(changes), load(values));
  store(values, moved);
  return moved;
}

// h: the change in margin that would need no change in alpha.
V shortfall(const InteriorBlock& b, std::size_t i) {
  const V alpha = load(b.alpha + i);
  const V room = load(b.room + i);
  return 1 - load(b.margin + i) +
         (load(b.lower_aim + i) * room - load(b.upper_aim + i) * alpha) / (alpha * room);
}

InteriorTotals advance(InteriorBlock& b, double length, double band) {
  V products{};
  V unsettled{};
  V total{};
  for (std::size_t i = 0; i < interior_block_rows; i += width) {
    const V real = load(b.sign + i) * load(b.sign + i);
    const V step = real * length;
    const V alpha = stepped(b.alpha + i, b.d_alpha + i, step);
    const V room = stepped(b.room + i, b.d_alpha + i, -step);
    const V surplus = stepped(b.surplus + i, b.d_surplus + i, step);
    const V slack = stepped(b.slack + i, b.d_slack + i, step);
    const V margin = stepped(b.margin + i, b.d_margin + i, step);
    store(b.scaling + i, real * alpha * room / (surplus * room + slack * alpha));
    store(b.lower_aim + i, V{});
    store(b.upper_aim + i, V{});
    products += real * (alpha * surplus + room * slack);
    unsettled += real * (margin > 1 + band ? alpha : (margin < 1 - band ? room : V{}));
    total += real * alpha;
  }
  return {sum_of(products), 0, sum_of(unsettled), sum_of(total)};
}

void aim(InteriorBlock& b, double mu) {
  for (std::size_t i = 0; i < interior_block_rows; ++i) {
    b.lower_aim[i] = mu * b.weight[i] - b.d_alpha[i] * b.d_surplus[i];
    b.upper_aim[i] = mu * b.weight[i] + b.d_alpha[i] * b.d_slack[i];
  }
}

void factors(const InteriorBlock& b, double* out) {
  for (std::size_t i = 0; i < interior_block_rows; i += width) {
    store(out + i, load(b.sign + i) * fma(load(b.scaling + i), shortfall(b, i), load(b.alpha + i)));
  }
}

InteriorTotals direct(InteriorBlock& b, double d_bias) {
  V products{};
  V boundary{};
  for (std::size_t i = 0; i < interior_block_rows; i += width) {
    const V sign = load(b.sign + i);
    const V surplus = load(b.surplus + i);
    const V slack = load(b.slack + i);
    const V per_alpha = 1 / load(b.alpha + i);
    const V per_room = 1 / load(b.room + i);
    const V d_margin = sign * (load(b.d_margin + i) + d_bias);
    const V d_alpha = load(b.scaling + i) * (shortfall(b, i) - d_margin);
    const V d_surplus = (load(b.lower_aim + i) - surplus * d_alpha) * per_alpha - surplus;
    const V d_slack = (load(b.upper_aim + i) + slack * d_alpha) * per_room - slack;
    store(b.d_margin + i, d_margin);
    store(b.d_alpha + i, d_alpha);
    store(b.d_surplus + i, d_surplus);
    store(b.d_slack + i, d_slack);
    products += d_alpha * (d_surplus - d_slack);
    const V nearest =
        max(max(-d_alpha * per_alpha, d_alpha * per_room), max(-d_surplus / surplus, -d_slack / slack));
    boundary = max(boundary, nearest * sign * sign);
  }
  return {sum_of(products), max_of(boundary), 0, 0};
}

}  // namespace
}  // namespace svm

template <>
const svm::InteriorTiles& tiles_for<svm::InteriorTiles, ThisIsa>() {
  static constexpr svm::InteriorTiles table{svm::advance, svm::aim, svm::factors, svm::direct};
  return table;
}

}  // namespace hanbetsu
