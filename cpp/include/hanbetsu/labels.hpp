// From labels of any type to class numbers, and back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "hanbetsu/data.hpp"

namespace hanbetsu {

/// A sequence of strings, however they are stored.
struct TextColumn {
  std::size_t size = 0;
  std::function<std::string_view(std::size_t row)> bytes;  ///< Called from several threads at once.
  bool utf32 = false;                                      ///< Otherwise UTF-8, or plain bytes.
};

// Both number the distinct labels from 0 in increasing order, write each row's number to `classes`, and
// return for each class a row that holds it.

/// Refuses labels that are not whole numbers; `name` is what the message calls the column.
std::vector<std::size_t> encode_labels(const Column& labels, std::span<std::int32_t> classes,
                                       std::string_view name = "y");
std::vector<std::size_t> encode_labels(const TextColumn& labels, std::span<std::int32_t> classes);

/// Writes each row's label to `out`. `labels` has one of `width` bytes for each class, as `out` has for each
/// row.
void decode_labels(std::span<const std::byte> labels, std::size_t width,
                   std::span<const std::int32_t> classes, std::span<std::byte> out);

/// Replaces each class k by numbers[k].
void renumber_classes(std::span<std::int32_t> classes, std::span<const std::int32_t> numbers);

/// Leaves out the classes whose rows all weigh 0, unless all do, and returns the old numbers of the others.
/// Their rows, which cannot count for anything, move to class 0.
std::vector<std::size_t> drop_weightless_classes(std::span<std::int32_t> classes, std::size_t n_classes,
                                                 std::span<const double> weights);

}  // namespace hanbetsu
