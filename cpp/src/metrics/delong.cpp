#include "metrics/delong.hpp"

#include <algorithm>
#include <cmath>

#include "metrics/place.hpp"
#include "metrics/tails.hpp"

namespace hanbetsu {
namespace metrics {
namespace {

// For each of the band's rows, negatives first, its place among the band's rows of the other class.
void place_across(const Deal& dealt, std::size_t band, std::uint32_t* places) {
  const Rows rows = dealt.bands.rows_in(band);
  if (dealt.bands.only_key(band)) {
    std::fill_n(std::fill_n(places, rows.negatives, rows.positives), rows.positives, rows.negatives);
    return;
  }
  const Scratch<Key> keys(rows.both());
  dealt.rows->copy_keys(band, keys.data());
  const std::span<const Key> negatives(keys.data(), rows.negatives);
  const std::span<const Key> positives(keys.data() + rows.negatives, rows.positives);
  place(positives, negatives, places);
  place(negatives, positives, places + rows.negatives);
}

// Sums term(i, deviation) over the band's rows, by class. The deviation is 2PN times the distance of row i's
// placement from the AUC. It is found in integers, so a variance of 0 comes out as exactly 0.
template <class Term>
Weight sum_over_rows(const Deal& dealt, const PairCount& pairs, std::size_t band, const Term& term) {
  const Rows rows = dealt.bands.rows_in(band);
  const Rows before = dealt.bands.rows_before(band);
  const Scratch<std::uint32_t> places(rows.both());
  place_across(dealt, band, places.data());
  const auto deviation = [&](std::uint64_t twice_wins, std::uint64_t class_rows) {
    return static_cast<double>(static_cast<std::int64_t>(twice_wins * class_rows - pairs.twice_wins));
  };
  Weight sums;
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
std::vector<Weight> sum_by_origin(const Deal& dealt, const PairCount& pairs, const Term& term) {
  return dealt.bands.map([&](std::size_t band) {
    const Scratch<Row> origins(dealt.bands.rows_in(band).both());
    dealt.rows->copy_origins(band, origins.data());
    return sum_over_rows(dealt, pairs, band,
                         [&](std::size_t i, double deviation) { return term(origins[i], deviation); });
  });
}

double variance_from(const std::vector<Weight>& squares, const PairCount& pairs) {
  const auto positives = static_cast<double>(pairs.positives);
  const auto negatives = static_cast<double>(pairs.negatives);
  double sum = 0;
  for (const Weight& band : squares) {
    sum += band.positives / (positives * (positives - 1)) + band.negatives / (negatives * (negatives - 1));
  }
  return sum / std::pow(2 * positives * negatives, 2);
}

PairCount record_deviations(const Scored& data, Buffer<double>& deviations) {
  check_scored(data);
  const Deal dealt = deal(data, true);
  const PairCount pairs = dealt.bands.count_pairs();
  deviations = Buffer<double>(data.scores.size);
  sum_by_origin(dealt, pairs, [&](Row row, double deviation) { return deviations[row] = deviation; });
  return pairs;
}

AucComparison test_difference(double auc_a, double auc_b, double variance, double level,
                              Freedom freedom = {}) {
  const double difference = auc_a - auc_b;
  // With no variance, equal areas do not differ, and any other difference cannot be tested.
  const double error = variance == 0 && difference != 0 ? undefined : std::sqrt(variance);
  const double z = error == 0 ? 0 : difference / error;
  const double margin = critical_value(level, freedom) * error;
  const Interval interval{std::max(difference - margin, -1.0), std::min(difference + margin, 1.0)};
  return {auc_a, auc_b, difference, variance, z, two_sided_tail(z, freedom), interval.low, interval.high};
}

}  // namespace

double delong_variance(const Deal& dealt, const PairCount& pairs) {
  const auto square = [](std::size_t, double deviation) { return deviation * deviation; };
  return variance_from(
      dealt.bands.map([&](std::size_t band) { return sum_over_rows(dealt, pairs, band, square); }), pairs);
}

}  // namespace metrics

AucComparison compare_auc(const Scored& data, const Column& other_scores, double level) {
  using namespace metrics;
  check_unweighted(data, "DeLong's test");
  check_lengths(data.labels.size, other_scores.size, "the other scores");
  Buffer<double> deviations;
  const PairCount pairs = record_deviations(data, deviations);
  const Deal other = deal({data.labels, other_scores, {}, data.positive}, true);
  const PairCount other_pairs = other.bands.count_pairs();
  const auto square = [&](Row row, double deviation) { return std::pow(deviations[row] - deviation, 2); };
  return test_difference(pairs.auc(), other_pairs.auc(),
                         variance_from(sum_by_origin(other, other_pairs, square), pairs), level);
}

AucComparison compare_independent_auc(const Scored& a, const Scored& b, double level) {
  using namespace metrics;
  const AucInterval first = auc_interval(a, {level, IntervalMethod::wald});
  const AucInterval second = auc_interval(b, {level, IntervalMethod::wald});
  const double variance = first.variance + second.variance;
  const auto share = [&](double part, const Scored& data) {
    return std::pow(part / variance, 2) / static_cast<double>(data.scores.size - 1);
  };
  const double satterthwaite = 1 / (share(first.variance, a) + share(second.variance, b));
  return test_difference(first.auc, second.auc, variance, level,
                         variance > 0 ? Freedom(satterthwaite) : std::nullopt);
}

}  // namespace hanbetsu
