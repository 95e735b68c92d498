// A discriminant's part of the model file.
#pragma once

#include <memory>

#include "hanbetsu/model.hpp"

namespace hanbetsu {

class ArchiveReader;
class ArchiveWriter;
struct DiscriminantFit;

void write_discriminant(ArchiveWriter& archive, const DiscriminantFit& fit);

std::shared_ptr<const Scorer> read_discriminant(const ArchiveReader& archive, ModelKind kind);

}  // namespace hanbetsu
