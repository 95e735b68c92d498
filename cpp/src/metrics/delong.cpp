#include "metrics/delong.hpp"

#include <algorithm>
#include <cmath>

#include "metrics/normal.hpp"
#include "metrics/pairs.hpp"
#include "metrics/place.hpp"

namespace hanbetsu {
namespace metrics {
namespace {

// For each of the band's rows, negatives first, its place among the band's rows of the other class.
void place_across(const Bands& bands, std::size_t band, std::uint32_t* places) {
  const ByClass<std::size_t> rows = bands.rows_in(band);
  if (bands.only_key(band)) {
    std::fill_n(std::fill_n(places, rows.negatives, rows.positives), rows.positives, rows.negatives);
    return;
  }
  const Scratch<Key> keys(rows.both());
  bands.copy_keys(band, keys.data());
  const std::span<const Key> negatives(keys.data(), rows.negatives);
  const std::span<const Key> positives(keys.data() + rows.negatives, rows.positives);
  place(positives, negatives, places);
  place(negatives, positives, places + rows.negatives);
}

// Sums term(i, deviation) over the band's rows, by class. The deviation is 2PN times the distance of row i's
// placement from the AUC. It is found in integers, so a variance of 0 comes out as exactly 0.
template <class Term>
ByClass<double> sum_over_rows(const Bands& bands, const PairCount& pairs, std::size_t band,
                              const Term& term) {
  const ByClass<std::size_t> rows = bands.rows_in(band);
  const ByClass<std::size_t> before = bands.rows_before(band);
  const Scratch<std::uint32_t> places(rows.both());
  place_across(bands, band, places.data());
  const auto deviation = [&](std::uint64_t twice_wins, std::uint64_t class_rows) {
    return static_cast<double>(static_cast<std::int64_t>(twice_wins * class_rows - pairs.twice_wins));
  };
  ByClass<double> sums;
  for (std::size_t i = 0; i < rows.negatives; ++i) {
    sums.negatives += term(i, deviation(2 * before.positives + places[i], pairs.negatives));
  }
  for (std::size_t i = rows.negatives; i < rows.both(); ++i) {
    sums.positives +=
        term(i, deviation(2 * (pairs.negatives - before.negatives) - places[i], pairs.positives));
  }
  return sums;
}

// The same over all bands, with term(the caller's row number, deviation).
template <class Term>
std::vector<ByClass<double>> sum_by_origin(const Bands& bands, const PairCount& pairs, const Term& term) {
  return bands.map([&](std::size_t band) {
    const Scratch<Row> origins(bands.rows_in(band).both());
    bands.copy_rows(band, origins.data());
    return sum_over_rows(bands, pairs, band,
                         [&](std::size_t i, double deviation) { return term(origins[i], deviation); });
  });
}

double variance_from(const std::vector<ByClass<double>>& squares, const PairCount& pairs) {
  const auto positives = static_cast<double>(pairs.positives);
  const auto negatives = static_cast<double>(pairs.negatives);
  double sum = 0;
  for (const ByClass<double>& band : squares) {
    sum += band.positives / (positives * (positives - 1)) + band.negatives / (negatives * (negatives - 1));
  }
  return sum / std::pow(2 * positives * negatives, 2);
}

PairCount record_deviations(const Scored& data, Buffer<double>& deviations) {
  const Bands bands(data, true);
  const PairCount pairs = count_pairs(bands);
  deviations = Buffer<double>(data.scores.size);
  sum_by_origin(bands, pairs, [&](Row row, double deviation) { return deviations[row] = deviation; });
  return pairs;
}

}  // namespace

double delong_variance(const Bands& bands, const PairCount& pairs) {
  const auto square = [](std::size_t, double deviation) { return deviation * deviation; };
  return variance_from(bands.map([&](std::size_t band) { return sum_over_rows(bands, pairs, band, square); }),
                       pairs);
}

}  // namespace metrics

AucComparison compare_auc(const Scored& data, const Column& other_scores, double level) {
  using namespace metrics;
  check_unweighted(data, "DeLong's test");
  const double critical = critical_value(level);
  Buffer<double> deviations;
  const PairCount pairs = record_deviations(data, deviations);
  const Bands other({data.labels, other_scores, {}, data.positive}, true);
  const PairCount other_pairs = metrics::count_pairs(other);
  const auto square = [&](Row row, double deviation) { return std::pow(deviations[row] - deviation, 2); };
  const double variance = variance_from(sum_by_origin(other, other_pairs, square), pairs);

  const double difference = pairs.auc() - other_pairs.auc();
  // With no variance, scores that rank alike do not differ, and any other difference cannot be tested.
  const double error = variance == 0 && difference != 0 ? undefined : std::sqrt(variance);
  const double z = error == 0 ? 0 : difference / error;
  return {pairs.auc(),
          other_pairs.auc(),
          difference,
          variance,
          z,
          two_sided_tail(z),
          std::max(difference - critical * error, -1.0),
          std::min(difference + critical * error, 1.0)};
}

}  // namespace hanbetsu
