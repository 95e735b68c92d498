// The model file's container: named little-endian arrays behind a magic number, a version and a checksum.
// docs/model-file.md gives the layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/matrix.hpp"

namespace hanbetsu {

/// The magic number, the format version and the file's size take 8 bytes each.
inline constexpr std::size_t archive_header_bytes = 24;

/// Refuses a file of `size` bytes that starts with `start` unless it is a whole archive of a known version.
void check_archive_header(std::span<const std::byte> start, std::uint64_t size);

enum class ArrayType : std::uint8_t { reals = 1, integers = 2, texts = 3 };

class ArchiveWriter {
 public:
  void put_reals(std::string_view name, std::span<const double> values);
  /// The same for a matrix that is made a block of rows at a time.
  void put_rows(std::string_view name, std::size_t rows, std::size_t columns,
                const std::function<Matrix(Range)>& make);
  void put_integers(std::string_view name, std::span<const std::int64_t> values);
  void put_texts(std::string_view name, std::span<const std::string> values);
  void put_real(std::string_view name, double value) { put_reals(name, {&value, 1}); }
  void put_integer(std::string_view name, std::int64_t value) { put_integers(name, {&value, 1}); }

  [[nodiscard]] std::vector<std::byte> finish() &&;

 private:
  void begin_array(std::string_view name, ArrayType type, std::size_t count, std::size_t payload_bytes);
  void append(std::span<const std::byte> bytes);
  void append_word(std::uint64_t word);
  void pad();

  std::vector<std::byte> bytes_ = std::vector<std::byte>(archive_header_bytes);  // finish() fills these.
};

/// Every call throws InvalidInput if the array is missing or is not as described, before it allocates.
class ArchiveReader {
 public:
  /// `bytes` must outlive the reader.
  explicit ArchiveReader(std::span<const std::byte> bytes);

  [[nodiscard]] bool has(std::string_view name) const;
  /// The number of values in an array.
  [[nodiscard]] std::size_t size(std::string_view name) const;

  /// Exactly rows x columns finite values.
  [[nodiscard]] std::vector<double> reals(std::string_view name, std::size_t rows,
                                          std::size_t columns = 1) const;
  [[nodiscard]] Matrix matrix(std::string_view name, std::size_t rows, std::size_t columns) const;
  /// Exactly `count` values, finite or not: for what is only reported.
  [[nodiscard]] std::vector<double> any_reals(std::string_view name, std::size_t count) const;
  /// Exactly `count` values, each from `low` to `high`.
  [[nodiscard]] std::vector<std::int64_t> integers(std::string_view name, std::size_t count, std::int64_t low,
                                                   std::int64_t high) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view name) const;
  /// One value that is not NaN.
  [[nodiscard]] double real(std::string_view name) const;
  [[nodiscard]] std::int64_t integer(std::string_view name, std::int64_t low, std::int64_t high) const;

  /// Refuses the file as inconsistent unless `condition` holds.
  static void require(bool condition, std::string_view what);

 private:
  struct Entry {
    ArrayType type;
    std::size_t count;
    std::span<const std::byte> payload;
  };

  void take_array(std::span<const std::byte>& rest);
  [[nodiscard]] const Entry& find(std::string_view name) const;
  [[nodiscard]] const Entry& find(std::string_view name, ArrayType type) const;
  [[nodiscard]] std::span<const std::byte> payload(std::string_view name, ArrayType type, std::size_t rows,
                                                   std::size_t columns = 1) const;

  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace hanbetsu
