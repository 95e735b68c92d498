// A band's stretch of the ROC curve, in weights: one step for each distinct score, from the highest down.
#pragma once

#include <cstddef>

#include "metrics/bands.hpp"

namespace hanbetsu::metrics {

/// Step i, from 1 to size, flags every row with a key up to keys[i]; flagged[i] is the weight of those rows.
/// flagged[0] is the weight of the earlier bands. Rows of weight 0 make no step.
struct Steps {
  Key* keys;
  ByClass<double>* flagged;
  std::size_t size = 0;
};

/// How many values each of a band's two arrays needs room for.
std::size_t room_for_steps(const Bands& bands, std::size_t band);

/// Fills the arrays and sets the size.
void find_steps(const Bands& bands, std::size_t band, Steps& steps);

/// Returns body(steps of the band).
template <class Body>
auto with_steps(const Bands& bands, std::size_t band, const Body& body) {
  const Scratch<Key> keys(room_for_steps(bands, band));
  const Scratch<ByClass<double>> flagged(room_for_steps(bands, band));
  Steps steps{keys.data(), flagged.data()};
  find_steps(bands, band, steps);
  return body(steps);
}

/// body(steps) for every band, in order, computed in parallel.
template <class Body>
auto map_steps(const Bands& bands, const Body& body) {
  return bands.map([&](std::size_t band) { return with_steps(bands, band, body); });
}

/// Powers of two that bring each class's total weight near 1. Products of scaled weights are as exact as
/// those of the weights, and neither overflow nor vanish.
ByClass<double> unit_scales(ByClass<double> total);

}  // namespace hanbetsu::metrics
