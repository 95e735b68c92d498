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

// 2PN times the distance of a row's placement from the AUC, given twice the wins of the positive class over
// the row's pairs and over all pairs. It is found in integers, so a variance of 0 comes out as exactly 0.
double deviation(std::uint64_t twice_wins, std::uint64_t class_rows, std::uint64_t all_twice_wins) {
  return static_cast<double>(static_cast<std::int64_t>(twice_wins * class_rows - all_twice_wins));
}

// Sums term(i, twice the wins over row i's pairs, the rows of its class) over the band's rows, by class.
template <class Term>
Weight sum_over_rows(const Deal& dealt, std::size_t band, const Term& term) {
  const Rows rows = dealt.bands.rows_in(band);
  const Rows before = dealt.bands.rows_before(band);
  const Rows total = dealt.bands.total_rows();
  const Scratch<std::uint32_t> places(rows.both());
  place_across(dealt, band, places.data());
  Weight sums;
  for (std::size_t i = 0; i < rows.negatives; ++i) {
    sums.negatives += term(i, 2 * before.positives + places[i], total.negatives);
  }
  for (std::size_t i = rows.negatives; i < rows.both(); ++i) {
    sums.positives += term(i, 2 * (total.negatives - before.negatives) - places[i], total.positives);
  }
  return sums;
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

// Writes twice the wins over each row's pairs at the caller's row number.
template <class Wins>
PairCount record_wins(const Scored& data, Buffer<Wins>& wins) {
  const Deal dealt = deal(data, true);
  dealt.bands.for_each([&](std::size_t band) {
    const Scratch<Row> origins(dealt.bands.rows_in(band).both());
    dealt.rows->copy_origins(band, origins.data());
    sum_over_rows(dealt, band, [&](std::size_t i, std::uint64_t twice_wins, std::uint64_t) {
      wins[origins[i]] = static_cast<Wins>(twice_wins);
      return 0.0;
    });
  });
  return dealt.bands.count_pairs();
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

// `Wins` must hold twice the number of rows.
template <class Wins>
AucComparison paired_test(const Scored& data, const Column& other_scores, double level) {
  Buffer<Wins> wins(data.scores.size);
  const PairCount pairs = record_wins(data, wins);
  const Deal other = deal({data.labels, other_scores, {}, data.positive}, true);
  const PairCount other_pairs = other.bands.count_pairs();
  const std::uint64_t lead = pairs.twice_wins - other_pairs.twice_wins;
  const std::vector<Weight> squares = other.bands.map([&](std::size_t band) {
    // Fetched in a loop of their own, many rows' wins are on their way from memory at once.
    const std::size_t size = other.bands.rows_in(band).both();
    const Scratch<Row> origins(size);
    const Scratch<Wins> own(size);
    other.rows->copy_origins(band, origins.data());
    std::transform(origins.data(), origins.data() + size, own.data(), [&](Row row) { return wins[row]; });
    return sum_over_rows(other, band, [&](std::size_t i, std::uint64_t twice_wins, std::uint64_t class_rows) {
      return std::pow(deviation(own[i] - twice_wins, class_rows, lead), 2);
    });
  });
  return test_difference(pairs.auc(), other_pairs.auc(), variance_from(squares, pairs), level);
}

}  // namespace

double delong_variance(const Deal& dealt, const PairCount& pairs) {
  const auto square = [&](std::size_t, std::uint64_t twice_wins, std::uint64_t class_rows) {
    return std::pow(deviation(twice_wins, class_rows, pairs.twice_wins), 2);
  };
  return variance_from(dealt.bands.map([&](std::size_t band) { return sum_over_rows(dealt, band, square); }),
                       pairs);
}

}  // namespace metrics

AucComparison compare_auc(const Scored& data, const Column& other_scores, double level) {
  using namespace metrics;
  check_unweighted(data, "DeLong's test");
  check_lengths(data.labels.size, other_scores.size, "the other scores");
  check_scored(data);
  return data.scores.size <= most_rows / 2 ? paired_test<std::uint32_t>(data, other_scores, level)
                                           : paired_test<std::uint64_t>(data, other_scores, level);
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
