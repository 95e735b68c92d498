#include "discriminant/wide.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "discriminant/strip_tiles.hpp"
#include "runtime/checks.hpp"
#include "runtime/dense_tiles.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/element.hpp"
#include "runtime/refuse.hpp"
#include "runtime/table.hpp"

namespace hanbetsu {
namespace {

// Some strips of every row are copied at once. They should stay in cache, yet memory is fast only in long
// runs.
constexpr std::size_t copied_cells = 1 << 16;

// Centring fills in a sparse table, which can be small in memory whatever its shape.
constexpr std::size_t most_densified_cells = std::size_t{1} << 29;

bool float32_holds(const Table& table) {
  const auto is_short = [](Element element) {
    return with_element(element, nullptr, []<class T>(const T*) {
      return std::numeric_limits<T>::digits <= std::numeric_limits<float>::digits;
    });
  };
  if (table.layout == Table::Layout::columns)
    return std::ranges::all_of(table.columns, is_short, &Column::element);
  return table.layout == Table::Layout::strided && is_short(table.element);
}

struct Member {
  std::size_t row;
  double weight;
};

// The rows that have weight, by class; the heaviest first, to be the anchor.
std::vector<std::vector<Member>> members_of(const Dataset& data) {
  std::vector<std::vector<Member>> members(data.n_classes);
  for (std::size_t i = 0; i < data.table.rows; ++i) {
    const double weight = data.weight(i);
    if (weight == 0) continue;
    std::vector<Member>& own = members.at(static_cast<std::size_t>(data.classes[i]));
    own.push_back({i, weight});
    if (weight > own.front().weight) std::swap(own.front(), own.back());
  }
  return members;
}

class Keeper {
 public:
  Keeper(const Dataset& data, ClassMoments& moments) : table_(data.table), moments_(moments) {
    const std::vector<std::vector<Member>> members = members_of(data);
    moments.starts.push_back(0);
    for (std::size_t k = 0; k < data.n_classes; ++k) {
      for (const Member& member : members[k]) moments.weights[k] += member.weight;
      for (const Member& member : members[k]) {
        sources_.push_back(member.row);
        shares_.push_back(member.weight / moments.weights[k]);
        moments.roots.push_back(std::sqrt(member.weight));
      }
      moments.starts.push_back(moments.rows = sources_.size());
    }
    moments.strips = Strips(moments.rows, table_.features, float32_holds(table_));
    moments.known_diagonal.resize(table_.features);
  }

  void keep(Range run) {
    // Tiles read whole vectors, which in the last strip could run past the array.
    const std::size_t split =
        is_real_row_major(table_) ? std::min(run.end, moments_.strips.count() - 1) : run.begin;
    for (std::size_t strip = run.begin; strip < split; ++strip)
      keep_strip(table_, strip, moments_.strips.features(strip).begin);
    const std::size_t at_once =
        std::max<std::size_t>(1, copied_cells / ((table_.rows + 1) * moments_.strips.width()));
    for (std::size_t first = split; first < run.end; first += at_once)
      keep_copy({first, std::min(run.end, first + at_once)});
  }

  // A value that is not finite spoils its column's mean, unless its row has no weight. Reading names it.
  void check() const {
    if (!is_real_row_major(table_)) return;
    if (sources_.size() < table_.rows || !all_finite(moments_.offsets.cells()))
      check_rows(table_, {0, table_.rows});
  }

 private:
  void keep_copy(Range strips) {
    const Range features{moments_.strips.features(strips.begin).begin,
                         moments_.strips.features(strips.end - 1).end};
    // One vector more keeps the rows out of each other's cache sets.
    const std::size_t stride = round_up(features.size(), max_lanes<double>) + max_lanes<double>;
    const Scratch<double> values(table_.rows * stride);
    for (std::size_t i = 0; i < table_.rows; ++i)
      std::fill_n(&values[i * stride + features.size()], max_lanes<double>, 0.0);
    read_rows(table_, {0, table_.rows}, features, nullptr, values.data(), stride);
    for (std::size_t strip = strips.begin; strip < strips.end; ++strip) {
      keep_strip(Table::row_major(values.data(), table_.rows, stride), strip,
                 moments_.strips.features(strip).begin - features.begin);
    }
  }

  // The strip starts at this column of `source`.
  void keep_strip(const Table& source, std::size_t strip, std::size_t column) {
    const Scratch<const void*> rows(sources_.size());
    with_element(source.element, source.data, [&](const auto* data) {
      std::ranges::transform(sources_, rows.data(),
                             [&](std::size_t row) { return data + offset(row, source.row_stride) + column; });
    });
    const auto& tile = tiles<StripTiles>();
    Strips& strips = moments_.strips;
    const Range features = strips.features(strip);
    std::array<double, panel_depth> anchor;
    std::array<double, panel_depth> shift;
    std::array<double, panel_depth> squares{};
    for (std::size_t k = 0; k < moments_.n_classes(); ++k) {
      const Range own = moments_.residual_rows({k, k + 1});
      if (own.size() == 0) continue;
      const NewStrip job{
          &rows[own.begin],    source.element == Element::float32, own.size(),    features.size(),
          &shares_[own.begin], &moments_.roots[own.begin],         anchor.data(), shift.data(),
          squares.data()};
      if (strips.is_single()) {
        tile.keep_values(job, &strips.singles(strip)(own.begin, 0), strips.width());
      } else {
        tile.keep_residuals(job, &strips.doubles(strip)(own.begin, 0), strips.width());
      }
      std::copy_n(anchor.data(), features.size(), &moments_.anchors(k, features.begin));
      std::copy_n(shift.data(), features.size(), &moments_.offsets(k, features.begin));
    }
    std::copy_n(squares.data(), features.size(), &moments_.known_diagonal[features.begin]);
  }

  const Table& table_;
  ClassMoments& moments_;
  std::vector<std::size_t> sources_;  // The table's row for each row that is kept.
  std::vector<double> shares_;
};

}  // namespace

ClassMoments accumulate_wide(const Dataset& data, bool per_class) {
  const std::size_t rows = data.table.rows;
  const std::size_t features = data.table.features;
  check_square_room(1, rows);
  if (data.table.layout == Table::Layout::sparse && rows > most_densified_cells / features) {
    refuse("This sparse X would take ", rows, " x ", features, " numbers once centred, and the limit is ",
           most_densified_cells, ". Use fewer features, or a linear SVC.");
  }
  ClassMoments moments(data.n_classes, features, per_class);
  Keeper keeper(data, moments);
  for_each_run(moments.strips, [&](Range run) { keeper.keep(run); });
  keeper.check();
  return moments;
}

}  // namespace hanbetsu
