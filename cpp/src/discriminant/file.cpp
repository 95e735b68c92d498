// The arrays under "moments." let a model take more rows; those under "discriminant." are what it scores with
// (see fit.hpp and precision.hpp). Triangles are packed row by row, one after the other.
#include "discriminant/file.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "discriminant/covariance.hpp"
#include "discriminant/scorer.hpp"
#include "model/archive.hpp"

namespace hanbetsu {
namespace {

// Far more rows than there can be, and still safe to add up.
constexpr std::int64_t most_rows = std::int64_t{1} << 56;

std::size_t triangle_cells(std::size_t size) { return size * (size + 1) / 2; }

void append_triangle(std::vector<double>& packed, ConstMatrixView square) {
  for (std::size_t i = 0; i < square.rows; ++i) packed.insert(packed.end(), &square(i, 0), &square(i, i) + 1);
}

void take_triangle(std::span<const double>& packed, MatrixView square) {
  for (std::size_t i = 0; i < square.rows; ++i) {
    std::ranges::copy(packed.first(i + 1), &square(i, 0));
    packed = packed.subspan(i + 1);
    ArchiveReader::require(square(i, i) >= 0, "a triangle has a negative diagonal");
  }
}

void put_indices(ArchiveWriter& archive, std::string_view name, std::span<const std::size_t> indices) {
  archive.put_integers(name, std::vector<std::int64_t>(indices.begin(), indices.end()));
}

std::vector<std::size_t> read_index_set(const ArchiveReader& archive, std::string_view name,
                                        std::size_t size) {
  const auto values = archive.integers(name, archive.size(name), 0, static_cast<std::int64_t>(size) - 1);
  ArchiveReader::require(std::ranges::adjacent_find(values, std::greater_equal()) == values.end(),
                         "a list of indices does not rise");
  return {values.begin(), values.end()};
}

bool all_within(std::span<const double> values, double low, double high = HUGE_VAL) {
  return std::ranges::all_of(values, [&](double value) { return value >= low && value <= high; });
}

void write_moments(ArchiveWriter& archive, const ClassMoments& moments) {
  archive.put_integer("moments.rows", static_cast<std::int64_t>(moments.rows));
  archive.put_integer("moments.per_class", moments.per_class ? 1 : 0);
  archive.put_reals("moments.class_weights", moments.weights);
  archive.put_reals("moments.mean_anchors", moments.anchors.cells());
  archive.put_reals("moments.mean_offsets", moments.offsets.cells());
  if (moments.is_wide()) {
    put_indices(archive, "moments.residual_starts", moments.starts);
    const Residuals z(moments);
    archive.put_rows("moments.residuals", z.rows(), moments.n_features(),
                     [&](Range rows) { return z.row_block(rows).dense(); });
    return;
  }
  std::vector<double> packed;
  for (std::size_t k = 0; k < moments.n_squares(); ++k) append_triangle(packed, moments.square(k));
  archive.put_reals("moments.scatter_triangles", packed);
}

void read_scatter(const ArchiveReader& archive, ClassMoments& moments) {
  if (archive.has("moments.residuals")) {
    const auto starts = archive.integers("moments.residual_starts", moments.n_classes() + 1, 0, most_rows);
    ArchiveReader::require(starts.front() == 0 && std::ranges::is_sorted(starts),
                           "the residuals are out of order");
    moments.starts.assign(starts.begin(), starts.end());
    moments.strips = Strips(archive.matrix("moments.residuals", moments.starts.back(), moments.n_features()));
    ArchiveReader::require(moments.rows <= moments.starts.back(), "there are fewer residuals than rows");
    return;
  }
  const auto packed =
      archive.reals("moments.scatter_triangles", moments.n_squares(), triangle_cells(moments.n_features()));
  moments.allocate_squares();
  std::span<const double> rest = packed;
  for (std::size_t k = 0; k < moments.n_squares(); ++k) take_triangle(rest, moments.square(k));
}

std::shared_ptr<const ClassMoments> read_moments(const ArchiveReader& archive) {
  const std::size_t classes = archive.size("moments.class_weights");
  ArchiveReader::require(classes > 0 && archive.size("moments.mean_anchors") >= classes,
                         "the means are missing");
  const std::size_t features = archive.size("moments.mean_anchors") / classes;
  ClassMoments moments(classes, features, archive.integer("moments.per_class", 0, 1) == 1);
  moments.rows = static_cast<std::size_t>(archive.integer("moments.rows", 0, most_rows));
  moments.weights = archive.reals("moments.class_weights", classes);
  ArchiveReader::require(all_within(moments.weights, 0) && std::isfinite(moments.total_weight()),
                         "a class's weight is impossible");
  moments.anchors = archive.matrix("moments.mean_anchors", classes, features);
  moments.offsets = archive.matrix("moments.mean_offsets", classes, features);
  read_scatter(archive, moments);
  return std::make_shared<const ClassMoments>(std::move(moments));
}

void write_options(ArchiveWriter& archive, const DiscriminantOptions& options) {
  archive.put_real("discriminant.requested_shrinkage", options.shrinkage);
  archive.put_integer("discriminant.automatic_shrinkage", options.automatic_shrinkage ? 1 : 0);
  archive.put_real("discriminant.pooling", options.pooling);
  archive.put_real("discriminant.reg_param", options.reg_param);
  archive.put_real("discriminant.ddof", options.ddof);
}

DiscriminantOptions read_options(const ArchiveReader& archive, ModelKind kind) {
  const DiscriminantOptions options{kind == ModelKind::quadratic_discriminant,
                                    archive.real("discriminant.requested_shrinkage"),
                                    archive.integer("discriminant.automatic_shrinkage", 0, 1) == 1,
                                    archive.real("discriminant.pooling"),
                                    archive.real("discriminant.reg_param"),
                                    archive.real("discriminant.ddof")};
  check_options(options);
  return options;
}

void write_precisions(ArchiveWriter& archive, const DiscriminantFit& fit) {
  std::vector<double> whiteners;
  std::vector<double> ridges(fit.n_covariances() * fit.n_features());
  std::vector<double> log_determinants;
  for (const Precision& precision : fit.precisions) {
    append_triangle(whiteners, precision.whitener.view());
    std::ranges::copy(precision.ridge, &ridges[log_determinants.size() * fit.n_features()]);
    log_determinants.push_back(precision.log_determinant);
  }
  archive.put_integer("discriminant.low_rank", fit.precisions[0].is_low_rank() ? 1 : 0);
  archive.put_reals("discriminant.whitener_triangles", whiteners);
  archive.put_reals("discriminant.ridges", ridges);
  archive.put_reals("discriminant.log_determinants", log_determinants);
}

std::vector<Precision> read_precisions(const ArchiveReader& archive, const DiscriminantFit& fit) {
  const ClassMoments& moments = *fit.moments;
  const bool low_rank = archive.integer("discriminant.low_rank", 0, moments.is_wide() ? 1 : 0) == 1;
  const Matrix ridges = archive.matrix("discriminant.ridges", fit.n_covariances(), fit.n_features());
  ArchiveReader::require(all_within(ridges.cells(), 0), "a ridge is negative");
  const auto log_determinants = archive.reals("discriminant.log_determinants", fit.n_covariances());
  const auto packed =
      archive.reals("discriminant.whitener_triangles", archive.size("discriminant.whitener_triangles"));
  std::span<const double> rest = packed;
  std::vector<Precision> precisions(fit.n_covariances());
  for (std::size_t k = 0; k < precisions.size(); ++k) {
    Precision& precision = precisions[k];
    precision.log_determinant = log_determinants[k];
    precision.ridge.assign(ridges.row(k), ridges.row(k) + fit.n_features());
    if (low_rank) precision.make_low_rank({moments, Blend(moments, fit.options, k).classes});
    const std::size_t size = low_rank ? precision.residuals.rows() : fit.n_features();
    ArchiveReader::require(triangle_cells(size) <= rest.size(), "the whiteners are too short");
    precision.whitener = Matrix(size, size);
    take_triangle(rest, precision.whitener.view());
  }
  ArchiveReader::require(rest.empty(), "the whiteners are too long");
  return precisions;
}

Regularisation read_regularisation(const ArchiveReader& archive, const DiscriminantFit& fit) {
  Regularisation done{archive.reals("discriminant.shrinkage", fit.n_covariances()),
                      read_index_set(archive, "discriminant.singular_covariances", fit.n_covariances()),
                      read_index_set(archive, "discriminant.dropped_features", fit.n_features()),
                      read_index_set(archive, "discriminant.separating_features", fit.n_features())};
  ArchiveReader::require(all_within(done.shrinkage, 0, 1), "a shrinkage is outside 0 to 1");
  return done;
}

}  // namespace

void write_discriminant(ArchiveWriter& archive, const DiscriminantFit& fit) {
  write_moments(archive, *fit.moments);
  write_options(archive, fit.options);
  archive.put_reals("discriminant.shrinkage", fit.regularisation.shrinkage);
  put_indices(archive, "discriminant.singular_covariances", fit.regularisation.singular);
  put_indices(archive, "discriminant.dropped_features", fit.regularisation.dropped_features);
  put_indices(archive, "discriminant.separating_features", fit.regularisation.separating_features);
  archive.put_reals("discriminant.centre", fit.centre);
  archive.put_reals("discriminant.deviations", fit.deviations.cells());
  archive.put_reals("discriminant.coefficients", fit.coefficients.cells());
  archive.put_reals("discriminant.constants", fit.constants);
  write_precisions(archive, fit);
}

std::shared_ptr<const Scorer> read_discriminant(const ArchiveReader& archive, ModelKind kind) {
  DiscriminantFit fit{read_options(archive, kind), read_moments(archive)};
  const std::size_t classes = fit.n_classes();
  ArchiveReader::require(classes >= 2 && fit.moments->total_weight() > 0, "there are too few classes");
  ArchiveReader::require(fit.moments->per_class || !fit.options.quadratic, "the classes' scatter is missing");
  fit.regularisation = read_regularisation(archive, fit);
  fit.centre = archive.reals("discriminant.centre", fit.n_features());
  fit.deviations = archive.matrix("discriminant.deviations", classes, fit.n_features());
  fit.coefficients =
      archive.matrix("discriminant.coefficients", fit.options.quadratic ? 0 : classes, fit.n_features());
  fit.constants = archive.reals("discriminant.constants", classes);
  fit.precisions = read_precisions(archive, fit);
  return std::make_shared<const DiscriminantScorer>(std::make_shared<const DiscriminantFit>(std::move(fit)),
                                                    std::span<const double>());
}

std::vector<std::byte> Moments::to_bytes() const {
  ArchiveWriter archive;
  write_moments(archive, *parts_);
  return std::move(archive).finish();
}

Moments Moments::from_bytes(std::span<const std::byte> bytes) {
  return Moments(read_moments(ArchiveReader(bytes)));
}

}  // namespace hanbetsu
