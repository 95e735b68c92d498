// ROC and precision-recall curves.
//
// How many points a band yields is known only once it is ranked. So bands are taken a few at a time: ranked
// and thinned in parallel, joined in order, and then written to their places in parallel.
#include <algorithm>
#include <cmath>
#include <limits>

#include "hanbetsu/metrics.hpp"
#include "hanbetsu/runtime.hpp"
#include "metrics/ranking.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

using namespace metrics;

// Enough to keep every thread busy, and few enough for their steps to stay in the last-level cache.
constexpr std::size_t steps_per_thread = 1 << 16;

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
  Steps steps;
  Weight first_step = {};
  Weight last_step = {};
  std::size_t offset = 0;  // Of its first point in the output.
};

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
    std::vector<std::size_t> room{0};
    Range wave{first, first};
    while (wave.end < bands_.size() && room.back() < enough)
      room.push_back(room.back() + bands_.room_for_steps(wave.end++));
    const Scratch<Key> keys(room.back());
    const Scratch<Weight> flagged(room.back());
    const double work = work_per_row * static_cast<double>(room.back());
    std::vector<Piece> pieces(wave.size());
    parallel_for(wave.size(), work, [&](std::size_t i) {
      pieces[i].steps = {&keys[room[i]], &flagged[room[i]]};
      bands_.find_steps(wave.begin + i, pieces[i].steps);
      if (thin_ && pieces[i].steps.size > 0) thin(pieces[i]);
    });
    join(pieces);
    parallel_for(wave.size(), work, [&](std::size_t i) { write_piece(pieces[i]); });
    return wave.end;
  }

  // Keeps the last point, which join() decides on, and the first point of the whole curve.
  static void thin(Piece& piece) {
    const auto [keys, flagged, size] = piece.steps;
    Weight in = piece.first_step = flagged[1] - flagged[0];
    const std::size_t protected_point = flagged[0].both() == 0 ? 1 : 0;
    std::size_t kept = 0;
    for (std::size_t i = 1; i < size; ++i) {
      const Weight out = flagged[i + 1] - flagged[i];
      keys[kept + 1] = keys[i];
      flagged[kept + 1] = flagged[i];
      kept +=
          static_cast<std::size_t>(!Kind::needless(in, out)) | static_cast<std::size_t>(i == protected_point);
      in = out;
    }
    keys[kept + 1] = keys[size];
    flagged[kept + 1] = flagged[size];
    piece.last_step = in;
    piece.steps.size = kept + 1;
  }

  void join(std::vector<Piece>& pieces) {
    Piece* previous = nullptr;
    for (Piece& piece : pieces) {
      if (piece.steps.size == 0) continue;
      if (thin_ && size_ > 2 && Kind::needless(last_step_, piece.first_step)) {
        --size_;
        if (previous != nullptr) --previous->steps.size;
      }
      piece.offset = size_;
      size_ += piece.steps.size;
      last_step_ = piece.last_step;
      previous = &piece;
    }
  }

  void write_piece(const Piece& piece) const {
    const Kind kind = kind_;
    const Key* const keys = piece.steps.keys + 1;
    const Weight* const flagged = piece.steps.flagged + 1;
    const std::size_t size = piece.steps.size;
    std::transform(flagged, flagged + size, &out_.x[piece.offset], [&](Weight at) { return kind.x(at); });
    std::transform(flagged, flagged + size, &out_.y[piece.offset], [&](Weight at) { return kind.y(at); });
    scores_of(keys, size, element_, &out_.thresholds[piece.offset]);
    if (out_.integer_thresholds.empty()) return;
    std::transform(keys, keys + size, &out_.integer_thresholds[piece.offset],
                   [&](Key key) { return integer_score_of(key, element_); });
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
