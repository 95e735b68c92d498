// What every kind of model keeps in its file: the kind, the names and the rule. The scorer adds the fit.
#include <utility>

#include "discriminant/file.hpp"
#include "hanbetsu/model.hpp"
#include "model/archive.hpp"
#include "model/scorer.hpp"
#include "runtime/refuse.hpp"
#include "serving/disk.hpp"
#include "svm/file.hpp"

namespace hanbetsu {
namespace {

std::shared_ptr<const Scorer> read_scorer(const ArchiveReader& archive) {
  constexpr auto last_kind = static_cast<std::int64_t>(ModelKind::support_vector_machine);
  const auto kind = static_cast<ModelKind>(archive.integer("model.kind", 0, last_kind));
  if (kind == ModelKind::support_vector_machine) return read_svm(archive);

  return read_discriminant(archive, kind);
}

void write_schema(ArchiveWriter& archive, const Schema& schema) {
  archive.put_texts("model.class_labels", schema.class_labels);
  archive.put_texts("model.feature_names", schema.feature_names);
  archive.put_texts("model.metadata", {&schema.metadata, 1});
}

Schema read_schema(const ArchiveReader& archive) {
  ArchiveReader::require(archive.size("model.metadata") == 1, "the metadata is not one text");
  return {archive.texts("model.class_labels"), archive.texts("model.feature_names"),
          archive.texts("model.metadata").front()};
}

void write_rule(ArchiveWriter& archive, const DecisionRule& rule) {
  archive.put_reals("rule.priors", rule.priors);
  archive.put_reals("rule.costs", rule.costs);
  if (rule.min_probability) archive.put_real("rule.min_probability", *rule.min_probability);
  if (rule.min_score) archive.put_real("rule.min_score", *rule.min_score);
}

DecisionRule read_rule(const ArchiveReader& archive) {
  const auto all = [&](std::string_view name) { return archive.reals(name, archive.size(name)); };
  const auto optional = [&](std::string_view name) {
    return archive.has(name) ? std::optional(archive.real(name)) : std::nullopt;
  };
  return {all("rule.priors"), all("rule.costs"), optional("rule.min_probability"),
          optional("rule.min_score")};
}

}  // namespace

std::vector<std::byte> Model::to_bytes() const {
  ArchiveWriter archive;
  archive.put_integer("model.kind", static_cast<std::int64_t>(kind()));
  write_schema(archive, schema_);
  write_rule(archive, rule_);
  scorer_->write(archive);
  return std::move(archive).finish();
}

Model Model::from_bytes(std::span<const std::byte> bytes) {
  const ArchiveReader archive(bytes);
  return {read_scorer(archive), read_schema(archive), read_rule(archive)};
}

void Model::save(const std::filesystem::path& path) const { replace_file(path, to_bytes()); }

Model Model::load(const std::filesystem::path& path) { return from_bytes(read_archive(path)); }

}  // namespace hanbetsu
