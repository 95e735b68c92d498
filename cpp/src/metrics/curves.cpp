// ROC and precision-recall curves.
//
// How many points a band yields is known only once it is ranked. So bands are taken a wave at a time: in
// parallel, each writes its points where there is sure to be room, and then the gaps are closed.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "hanbetsu/metrics.hpp"
#include "hanbetsu/runtime.hpp"
#include "metrics/ranking.hpp"
#include "runtime/refuse.hpp"
#include "runtime/stages.hpp"

namespace hanbetsu {
namespace {

using namespace metrics;

// Enough to keep every thread busy, and few enough for their points to stay in the last-level cache.
constexpr std::size_t steps_per_thread = 1 << 16;
constexpr double work_per_move = 16;

// A kind of curve says where a point lies, and whether it is needless given the steps into and out of it.
struct Roc {
  Weight total;

  [[nodiscard]] double x(Weight flagged) const { return flagged.negatives / total.negatives; }
  [[nodiscard]] double y(Weight flagged) const { return flagged.positives / total.positives; }
  [[nodiscard]] double first_y() const { return y({}); }
  static bool needless(Weight in, Weight out) {
    return std::abs(in.negatives - out.negatives) + std::abs(in.positives - out.positives) <= 0;
  }
};

struct PrecisionRecall {
  Weight total;

  [[nodiscard]] double x(Weight flagged) const { return flagged.positives / total.positives; }
  static double y(Weight flagged) { return flagged.positives / flagged.both(); }
  static double first_y() { return 1; }
  static bool needless(Weight in, Weight out) { return in.positives + out.positives <= 0; }
};

// One band's part of the curve.
struct Piece {
  std::size_t written_at = 0;
  std::size_t size = 0;
  std::size_t belongs_at = 0;
  Weight first_step = {};
  Weight last_step = {};
};

// Keeps the band's last point, which is judged once the next band is known, and the curve's first.
template <class Kind>
std::size_t thin(const Steps& steps) {
  const auto [keys, flagged, size] = steps;
  // Deciding and moving are separate loops, so that no write waits long for its address.
  const Scratch<std::uint8_t> keep(size + 1);
  for (std::size_t i = 1; i < size; ++i) {
    keep[i] = Kind::needless(flagged[i] - flagged[i - 1], flagged[i + 1] - flagged[i]) ? 0 : 1;
  }
  if (flagged[0].both() == 0) keep[1] = 1;
  keep[size] = 1;
  std::size_t kept = 0;
  in_stages<8>(
      1, size + 1, [&](std::size_t i) { return keep[i]; },
      [&](std::size_t i, std::uint8_t keeps) {
        steps.keys[kept + 1] = steps.keys[i];
        steps.flagged[kept + 1] = steps.flagged[i];
        kept += keeps;
      });
  return kept;
}

template <class T>
void close_gaps(const std::vector<Piece>& pieces, std::span<T> values) {
  if (values.empty()) return;
  for (const Piece& piece : pieces) {
    if (piece.size == 0 || piece.belongs_at == piece.written_at) continue;
    std::ranges::copy(values.subspan(piece.written_at, piece.size), values.data() + piece.belongs_at);
  }
}

template <class Kind>
class CurveWriter {
 public:
  CurveWriter(const Scored& data, const CurveBuffers& out, bool thin)
      : bands_(find_bands(data)),
        kind_{bands_.total_weight()},
        element_(data.scores.element),
        out_(out),
        thin_(thin) {}

  std::size_t write() {
    for (std::size_t band = 0; band < bands_.size();) band = write_wave(band);
    constexpr double infinity = std::numeric_limits<double>::infinity();
    out_.x[0] = kind_.x({});
    out_.y[0] = kind_.first_y();
    out_.thresholds[0] = size_ > 1 && out_.thresholds[1] == infinity ? undefined : infinity;
    return size_;
  }

 private:
  // Returns the first band of the next wave.
  std::size_t write_wave(std::size_t first) {
    const std::size_t enough = steps_per_thread * static_cast<std::size_t>(get_num_threads());
    std::vector<Piece> pieces;
    std::size_t room = 0;
    for (std::size_t band = first; band < bands_.size() && room < enough; ++band) {
      pieces.push_back({size_ + room});
      room += bands_.room_for_steps(band) - 1;
    }
    parallel_for(pieces.size(), work_per_row * static_cast<double>(room), [&](std::size_t i) {
      bands_.with_steps(first + i, [&](const Steps& steps) { write_piece(steps, pieces[i]); });
    });
    join(pieces);
    const std::array columns{out_.x, out_.y, out_.thresholds};
    parallel_for(columns.size() + 1, work_per_move * static_cast<double>(room), [&](std::size_t column) {
      column < columns.size() ? close_gaps(pieces, columns[column])
                              : close_gaps(pieces, out_.integer_thresholds);
    });
    return first + pieces.size();
  }

  void write_piece(const Steps& steps, Piece& piece) const {
    if (steps.size == 0) return;
    piece.first_step = steps.flagged[1] - steps.flagged[0];
    piece.last_step = steps.flagged[steps.size] - steps.flagged[steps.size - 1];
    piece.size = thin_ ? thin<Kind>(steps) : steps.size;

    const Kind kind = kind_;
    const std::span<const Key> keys(steps.keys + 1, piece.size);
    const std::span<const Weight> flagged(steps.flagged + 1, piece.size);
    std::ranges::transform(flagged, &out_.x[piece.written_at], [&](Weight at) { return kind.x(at); });
    std::ranges::transform(flagged, &out_.y[piece.written_at], [&](Weight at) { return kind.y(at); });
    scores_of(keys.data(), keys.size(), element_, &out_.thresholds[piece.written_at]);
    if (out_.integer_thresholds.empty()) return;
    std::ranges::transform(keys, &out_.integer_thresholds[piece.written_at],
                           [&](Key key) { return integer_score_of(key, element_); });
  }

  // A needless last point is overwritten by the next piece.
  void join(std::vector<Piece>& pieces) {
    for (Piece& piece : pieces) {
      if (piece.size == 0) continue;
      if (thin_ && size_ > 2 && Kind::needless(last_step_, piece.first_step)) --size_;
      piece.belongs_at = size_;
      size_ += piece.size;
      last_step_ = piece.last_step;
    }
  }

  Bands bands_;
  Kind kind_;
  Element element_;
  CurveBuffers out_;
  bool thin_;
  std::size_t size_ = 1;
  Weight last_step_;
};

template <class Kind>
std::size_t write_curve(const Scored& data, const CurveBuffers& out, bool thin) {
  const std::size_t needed = data.scores.size + 1;
  if (std::min({out.x.size(), out.y.size(), out.thresholds.size()}) < needed ||
      (!out.integer_thresholds.empty() && out.integer_thresholds.size() < needed)) {
    refuse("A curve's buffer is too small. Give each room for ", needed, " values.");
  }
  return CurveWriter<Kind>(data, out, thin).write();
}

}  // namespace

std::size_t roc_curve(const Scored& data, const CurveBuffers& out, bool drop_intermediate) {
  return write_curve<Roc>(data, out, drop_intermediate);
}

std::size_t precision_recall_curve(const Scored& data, const CurveBuffers& out, bool drop_intermediate) {
  return write_curve<PrecisionRecall>(data, out, drop_intermediate);
}

}  // namespace hanbetsu
