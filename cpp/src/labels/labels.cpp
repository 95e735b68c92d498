// Label encoding. Small whole numbers index a table directly, in one pass if they are already 0, 1, 2, ...
// Anything else goes through a dictionary per block of rows; the dictionaries are then merged by sorting.
#include "hanbetsu/labels.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "labels/dictionary.hpp"
#include "labels/text_key.hpp"
#include "runtime/element.hpp"
#include "runtime/parallel.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

using Rows = std::vector<std::size_t>;

constexpr std::size_t block_rows = 1 << 15;  // A block's classes stay in the second-level cache.
constexpr std::size_t few_tables = 16;
constexpr std::size_t most_table_rows = 1 << 19;
constexpr double work_per_number = 8;
constexpr double work_per_look_up = 64;

// A window holds the labels from -Half to Half - 1. Going through the wide one pays only for some rows.
constexpr std::int64_t narrow_half = 128;
constexpr std::int64_t wide_half = 4096;
constexpr std::size_t least_wide_rows = 512;

// For each label, one more than the place in the block of a row that holds it, or 0.
template <std::int64_t Half>
using Window = std::array<std::uint32_t, 2 * Half>;

// Every block finds the same labels again, and one thread merges their tables.
std::size_t rows_per_table(std::size_t rows) {
  return std::clamp(divide_up(rows, few_tables), block_rows, most_table_rows);
}

void check_size(std::size_t labels, std::size_t classes) {
  if (labels != classes) refuse("There are ", labels, " labels but room for ", classes, " classes.");
}

// Whether the label is a whole number inside the window.
template <std::int64_t Half, class T>
bool is_small(T label) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::abs(label) < Half && static_cast<T>(static_cast<std::int32_t>(label)) == label;
  } else if constexpr (std::is_signed_v<T>) {
    return static_cast<std::uint64_t>(label) + Half < 2 * Half;
  } else {
    return label < Half;
  }
}

template <std::int64_t Half, class T>
bool copy_small(const T* labels, std::ptrdiff_t stride, Range rows, std::int32_t* classes,
                Window<Half>& window) {
  labels += static_cast<std::ptrdiff_t>(rows.begin) * stride;
  const std::size_t count = rows.size();
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i, labels += stride) {
    const T label = *labels;
    if (!is_small<Half>(label)) return false;
    const auto value = static_cast<std::int32_t>(label);  // NOLINT(bugprone-signed-char-misuse)
    classes[rows.begin + i] = value;
    std::uint32_t& holder = window[static_cast<std::size_t>(value + Half)];
    if (holder == 0) [[unlikely]]
      holder = static_cast<std::uint32_t>(i + 1);
  }
  return true;
}

void look_up(std::span<std::int32_t> classes, const std::int32_t* numbers) {
#pragma GCC unroll 4
  for (std::int32_t& value : classes) value = numbers[value];
}

template <std::int64_t Half>
std::optional<Rows> encode_small(const Column& labels, std::span<std::int32_t> classes) {
  const std::size_t table_rows = Half == narrow_half ? block_rows : rows_per_table(labels.size);
  std::vector<Window<Half>> windows(divide_up(labels.size, table_rows));
  std::atomic<bool> small = true;
  parallel_blocks(labels.size, table_rows, work_per_number, [&](Range rows) {
    const auto copy = [&](const auto* data) {
      return copy_small<Half>(data, labels.stride, rows, classes.data(), windows[rows.begin / table_rows]);
    };
    if (small && !with_element(labels.element, labels.data, copy)) small = false;
  });
  if (!small) return std::nullopt;

  Rows holders;
  std::array<std::int32_t, 2 * Half> numbers{};
  bool unchanged = true;
  for (std::size_t slot = 0; slot < numbers.size(); ++slot) {
    std::size_t block = 0;
    while (block < windows.size() && windows[block][slot] == 0) ++block;
    if (block == windows.size()) continue;
    unchanged &= slot == holders.size() + Half;
    numbers[slot] = static_cast<std::int32_t>(holders.size());
    holders.push_back(block * table_rows + windows[block][slot] - 1);
  }
  if (unchanged) return holders;
  parallel_blocks(labels.size, block_rows, work_per_number, [&](Range rows) {
    look_up(classes.subspan(rows.begin, rows.size()), numbers.data() + Half);
  });
  return holders;
}

// `fill(rows, dictionary)` writes the dictionary's numbers for those rows to `classes`.
template <class Key, class Fill, class Less>
Rows encode_by_dictionary(std::span<std::int32_t> classes, const Fill& fill, const Less& less) {
  const std::size_t block = rows_per_table(classes.size());
  std::vector<Dictionary<Key>> dictionaries(divide_up(classes.size(), block));
  parallel_blocks(classes.size(), block, work_per_look_up,
                  [&](Range rows) { fill(rows, dictionaries[rows.begin / block]); });

  struct Found {
    const typename Dictionary<Key>::Entry* entry;
    std::size_t place;
  };
  std::vector<Found> found;
  Rows first_places;
  for (const auto& dictionary : dictionaries) {
    first_places.push_back(found.size());
    for (const auto& entry : dictionary.entries()) found.push_back({&entry, found.size()});
  }
  if (found.size() > std::numeric_limits<std::int32_t>::max()) refuse("There are too many distinct labels.");
  std::ranges::sort(found, [&](Found a, Found b) { return less(a.entry->key, b.entry->key); });

  Rows holders;
  std::vector<std::int32_t> numbers(found.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (i == 0 || found[i].entry->key != found[i - 1].entry->key) holders.push_back(found[i].entry->row);
    numbers[found[i].place] = static_cast<std::int32_t>(holders.size() - 1);
  }
  parallel_blocks(classes.size(), block, work_per_number, [&](Range rows) {
    look_up(classes.subspan(rows.begin, rows.size()), &numbers[first_places[rows.begin / block]]);
  });
  return holders;
}

[[noreturn]] void refuse_label(double label, std::size_t row, std::string_view name) {
  if (!std::isfinite(label)) {
    refuse("Input ", name, " contains ", std::isnan(label) ? "NaN" : "infinity", " at row ", row,
           " (counting from 0). Remove the rows that have no label.");
  }
  refuse("Unknown label type: continuous. ", name, " is ", label, " at row ", row,
         ", but labels must be whole numbers, booleans or strings. Cut a continuous target into classes.");
}

// An unsigned integer that sorts as the label does.
template <class T>
std::uint64_t key_of(T label, std::size_t row, std::string_view name) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  if constexpr (std::is_floating_point_v<T>) {
    const double value = label + 0.0;  // Makes -0 into 0.
    if (value - std::trunc(value) != 0) refuse_label(value, row, name);
    const auto bits = std::bit_cast<std::uint64_t>(value);
    return value < 0 ? ~bits : bits | sign;
  } else {
    return static_cast<std::uint64_t>(label) ^ (std::is_signed_v<T> ? sign : 0);
  }
}

bool utf32_less(const std::string& a, const std::string& b) {
  for (std::size_t i = 0; i + 4 <= std::min(a.size(), b.size()); i += 4) {
    const auto left = word_at<char32_t>(&a[i]);
    const auto right = word_at<char32_t>(&b[i]);
    if (left != right) return left < right;
  }
  return a.size() < b.size();
}

// A label of up to twice Bytes is two moves of that size, which may overlap.
template <std::size_t Bytes = 64>
void copy_labels(std::span<const std::byte> labels, std::size_t width, std::span<const std::int32_t> classes,
                 std::byte* out) {
  if constexpr (Bytes > 0) {
    if (width < Bytes) return copy_labels<Bytes / 2>(labels, width, classes, out);
  }
  const auto for_each_row = [&](const auto& copy) {
    for (const std::int32_t code : classes) {
      const std::size_t start = static_cast<std::uint32_t>(code) * width;
      if (start + width > labels.size()) refuse("Class ", code, " has no label.");
      copy(std::exchange(out, out + width), labels.data() + start);
    }
  };
  if (width == Bytes)
    return for_each_row([](std::byte* to, const std::byte* from) { std::memcpy(to, from, Bytes); });
  if (width > 2 * Bytes)
    return for_each_row([width](std::byte* to, const std::byte* from) { std::memcpy(to, from, width); });
  for_each_row([rest = width - Bytes](std::byte* to, const std::byte* from) {
    std::memcpy(to, from, Bytes);
    std::memcpy(to + rest, from + rest, Bytes);
  });
}

}  // namespace

Rows encode_labels(const Column& labels, std::span<std::int32_t> classes, std::string_view name) {
  check_size(labels.size, classes.size());
  std::optional<Rows> holders = encode_small<narrow_half>(labels, classes);
  if (!holders && labels.size >= least_wide_rows) holders = encode_small<wide_half>(labels, classes);
  if (holders) return *std::move(holders);
  const auto fill = [&](Range rows, Dictionary<std::uint64_t>& dictionary) {
    with_element(labels.element, labels.data, [&](const auto* data) {
      const auto key_at = [data, name, stride = labels.stride](std::size_t row) {
        return key_of(data[static_cast<std::ptrdiff_t>(row) * stride], row, name);
      };
      dictionary.number(rows, key_at, classes.data());
    });
  };
  return encode_by_dictionary<std::uint64_t>(classes, fill, std::less{});
}

Rows encode_labels(const TextColumn& labels, std::span<std::int32_t> classes) {
  check_size(labels.size, classes.size());
  const auto fill = [&](Range rows, Dictionary<TextKey>& dictionary) {
    dictionary.number(
        rows, [&bytes = labels.bytes](std::size_t row) { return TextView{bytes(row)}; }, classes.data());
  };
  const auto less = [&](const TextKey& a, const TextKey& b) {
    return labels.utf32 ? utf32_less(a.bytes, b.bytes) : a.bytes < b.bytes;
  };
  return encode_by_dictionary<TextKey>(classes, fill, less);
}

void decode_labels(std::span<const std::byte> labels, std::size_t width,
                   std::span<const std::int32_t> classes, std::span<std::byte> out) {
  if (out.size() != classes.size() * width)
    refuse("There must be room for exactly ", classes.size(), " labels.");
  parallel_blocks(classes.size(), block_rows, work_per_number + static_cast<double>(width), [&](Range rows) {
    copy_labels(labels, width, classes.subspan(rows.begin, rows.size()), out.data() + rows.begin * width);
  });
}

void renumber_classes(std::span<std::int32_t> classes, std::span<const std::int32_t> numbers) {
  parallel_blocks(classes.size(), block_rows, work_per_number, [&](Range rows) {
    for (std::int32_t& value : classes.subspan(rows.begin, rows.size())) {
      const auto old = static_cast<std::size_t>(value);
      if (old >= numbers.size()) refuse("Class ", value, " has no new number.");
      value = numbers[old];
    }
  });
}

Rows drop_weightless_classes(std::span<std::int32_t> classes, std::size_t n_classes,
                             std::span<const double> weights) {
  check_size(weights.size(), classes.size());
  std::vector<bool> weighty(n_classes);
  std::size_t count = 0;
  for (std::size_t i = 0; i < classes.size() && count < n_classes; ++i) {
    const auto k = static_cast<std::size_t>(classes[i]);
    if (k >= n_classes || weighty[k] || weights[i] == 0) continue;
    weighty[k] = true;
    ++count;
  }
  Rows kept;
  std::vector<std::int32_t> numbers(n_classes);
  for (std::size_t k = 0; k < n_classes; ++k) {
    if (count > 0 && !weighty[k]) continue;
    numbers[k] = static_cast<std::int32_t>(kept.size());
    kept.push_back(k);
  }
  if (kept.size() < n_classes) renumber_classes(classes, numbers);
  return kept;
}

}  // namespace hanbetsu
