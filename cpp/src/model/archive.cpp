#include "model/archive.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "model/bytes.hpp"
#include "model/checksum.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/memory.hpp"
#include "runtime/range.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

constexpr std::string_view magic = "\x89HBT\r\n\x1A\n";  // Changed by any transfer that takes it for text.
constexpr std::uint64_t format_version = 1;
constexpr std::size_t word_bytes = 8;
constexpr std::size_t array_header_bytes = 4 * word_bytes;

std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

template <class... Parts>
[[noreturn]] void refuse_file(const Parts&... parts) {
  refuse("The model file is inconsistent: ", parts..., ". Save the model again.");
}

// Removes `size` bytes and their padding from the front of `rest`, whose length is whole words.
std::span<const std::byte> take_padded(std::span<const std::byte>& rest, std::uint64_t size) {
  if (size > rest.size()) refuse_file("an array runs past the end");
  const auto taken = rest.first(size);
  rest = rest.subspan(round_up(size, word_bytes));
  return taken;
}

void copy_finite(std::string_view name, std::span<const std::byte> bytes, double* out) {
  for_each_piece(bytes, [&](std::span<const std::byte> piece) {
    bool finite = true;
    for (; !piece.empty(); ++out) finite &= std::isfinite(*out = take<double>(piece));
    if (!finite) refuse_file("'", name, "' holds a value that is not finite");
  });
}

}  // namespace

void check_archive_header(std::span<const std::byte> start, std::uint64_t size) {
  if (!magic.starts_with(as_text(start).substr(0, magic.size()))) {
    refuse("This is not a hanbetsu model file. Load a file or bytes written by save() or to_bytes().");
  }
  if (start.size() < archive_header_bytes || size < archive_header_bytes + word_bytes) {
    refuse("The model file is truncated: it has only ", size, " bytes. Copy or save it again.");
  }
  start = start.subspan(magic.size());
  if (const auto version = take<std::uint64_t>(start); version > format_version) {
    refuse("The model file has format version ", version, ", which is newer than version ", format_version,
           " that this release reads. Upgrade hanbetsu.");
  } else if (version == 0) {
    refuse_file("its format version is 0");
  }
  if (const auto stated = take<std::uint64_t>(start); stated != size) {
    refuse("The model file is truncated or damaged: it has ", size, " bytes and should have ", stated,
           ". Copy or save it again.");
  }
  if (size % word_bytes != 0) refuse_file("its size is not a multiple of ", word_bytes);
}

void ArchiveWriter::append(std::span<const std::byte> bytes) {
  for_each_piece(bytes, [&](auto piece) { bytes_.insert(bytes_.end(), piece.begin(), piece.end()); });
}

void ArchiveWriter::append_word(std::uint64_t word) { append(std::as_bytes(std::span(&word, 1))); }

void ArchiveWriter::pad() { bytes_.resize(round_up(bytes_.size(), word_bytes)); }

void ArchiveWriter::begin_array(std::string_view name, ArrayType type, std::size_t count,
                                std::size_t payload_bytes) {
  // Room to spare, so that the small arrays after a large one do not move it.
  const std::size_t needed = bytes_.size() + payload_bytes;
  if (needed > bytes_.capacity()) {
    const std::vector<std::byte> written = std::exchange(bytes_, {});
    bytes_.reserve(needed + needed / 2);
    prefer_huge_pages(bytes_.data(), bytes_.capacity());
    append(written);
  }
  append_word(static_cast<std::uint64_t>(type));
  append_word(name.size());
  append_word(count);
  append_word(payload_bytes);
  append(std::as_bytes(std::span(name)));
  pad();
}

void ArchiveWriter::put_reals(std::string_view name, std::span<const double> values) {
  begin_array(name, ArrayType::reals, values.size(), values.size_bytes());
  append(std::as_bytes(values));
}

void ArchiveWriter::put_rows(std::string_view name, std::size_t rows, std::size_t columns,
                             const std::function<Matrix(Range)>& make) {
  constexpr std::size_t block_cells = 1 << 15;
  begin_array(name, ArrayType::reals, rows * columns, rows * columns * sizeof(double));
  const std::size_t step = divide_up(block_cells, columns);
  for (std::size_t i = 0; i < rows; i += step) {
    append(std::as_bytes(make({i, std::min(rows, i + step)}).cells()));
    check_interrupt();
  }
}

void ArchiveWriter::put_integers(std::string_view name, std::span<const std::int64_t> values) {
  begin_array(name, ArrayType::integers, values.size(), values.size_bytes());
  append(std::as_bytes(values));
}

void ArchiveWriter::put_texts(std::string_view name, std::span<const std::string> values) {
  std::size_t payload_bytes = 0;
  for (const std::string& text : values) payload_bytes += word_bytes + text.size();
  begin_array(name, ArrayType::texts, values.size(), payload_bytes);
  for (const std::string& text : values) append_word(text.size());
  for (const std::string& text : values) append(std::as_bytes(std::span(text)));
  pad();
}

std::vector<std::byte> ArchiveWriter::finish() && {
  const std::array<std::uint64_t, 2> version_and_size = {format_version, bytes_.size() + word_bytes};
  std::memcpy(bytes_.data(), magic.data(), magic.size());
  std::memcpy(&bytes_[magic.size()], version_and_size.data(), sizeof version_and_size);
  append_word(checksum(bytes_));
  return std::move(bytes_);
}

ArchiveReader::ArchiveReader(std::span<const std::byte> bytes) {
  check_archive_header(bytes, bytes.size());
  const auto content = bytes.first(bytes.size() - word_bytes);
  auto trailer = bytes.last(word_bytes);
  if (take<std::uint64_t>(trailer) != checksum(content)) {
    refuse("The model file is damaged: its checksum does not match. Copy or save it again.");
  }
  for (auto rest = content.subspan(archive_header_bytes); !rest.empty();) take_array(rest);
}

void ArchiveReader::take_array(std::span<const std::byte>& rest) {
  auto header = take_padded(rest, array_header_bytes);
  const auto type = take<std::uint64_t>(header);
  const auto name = as_text(take_padded(rest, take<std::uint64_t>(header)));
  const auto count = take<std::uint64_t>(header);
  const auto payload = take_padded(rest, take<std::uint64_t>(header));
  require(type >= 1 && type <= static_cast<std::uint64_t>(ArrayType::texts), "an array has an unknown type");
  const Entry entry{static_cast<ArrayType>(type), count, payload};
  require(count <= payload.size() / word_bytes &&
              (entry.type == ArrayType::texts || count * word_bytes == payload.size()),
          "an array's length does not match its size");
  require(entries_.emplace(name, entry).second, "two arrays have one name");
}

const ArchiveReader::Entry& ArchiveReader::find(std::string_view name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) refuse_file("'", name, "' is missing");
  return found->second;
}

const ArchiveReader::Entry& ArchiveReader::find(std::string_view name, ArrayType type) const {
  const Entry& entry = find(name);
  if (entry.type != type) refuse_file("'", name, "' has the wrong type");
  return entry;
}

bool ArchiveReader::has(std::string_view name) const { return entries_.contains(name); }

std::size_t ArchiveReader::size(std::string_view name) const { return find(name).count; }

std::span<const std::byte> ArchiveReader::payload(std::string_view name, ArrayType type, std::size_t rows,
                                                  std::size_t columns) const {
  std::size_t count = 0;
  if (__builtin_mul_overflow(rows, columns, &count)) refuse_file("'", name, "' has an impossible shape");
  const Entry& entry = find(name, type);
  if (entry.count != count) refuse_file("'", name, "' has ", entry.count, " values and should have ", count);
  return entry.payload;
}

std::vector<double> ArchiveReader::reals(std::string_view name, std::size_t rows, std::size_t columns) const {
  const auto bytes = payload(name, ArrayType::reals, rows, columns);
  std::vector<double> values(rows * columns);
  copy_finite(name, bytes, values.data());
  return values;
}

Matrix ArchiveReader::matrix(std::string_view name, std::size_t rows, std::size_t columns) const {
  const auto bytes = payload(name, ArrayType::reals, rows, columns);
  Matrix values = Matrix::uninitialised(rows, columns);
  copy_finite(name, bytes, values.row(0));
  return values;
}

std::vector<double> ArchiveReader::any_reals(std::string_view name, std::size_t count) const {
  auto bytes = payload(name, ArrayType::reals, count);
  std::vector<double> values(count);
  for (double& value : values) value = take<double>(bytes);
  return values;
}

std::vector<std::int64_t> ArchiveReader::integers(std::string_view name, std::size_t count, std::int64_t low,
                                                  std::int64_t high) const {
  auto bytes = payload(name, ArrayType::integers, count);
  std::vector<std::int64_t> values(count);
  for (std::int64_t& value : values) {
    value = take<std::int64_t>(bytes);
    if (value < low || value > high)
      refuse_file("'", name, "' holds ", value, ", outside ", low, " to ", high);
  }
  return values;
}

std::vector<std::string> ArchiveReader::texts(std::string_view name) const {
  const Entry& entry = find(name, ArrayType::texts);
  auto lengths = entry.payload.first(entry.count * word_bytes);
  std::string_view rest = as_text(entry.payload.subspan(lengths.size()));
  std::vector<std::string> values;
  while (!lengths.empty()) {
    const auto length = take<std::uint64_t>(lengths);
    if (length > rest.size()) refuse_file("a text runs past the end of '", name, "'");
    values.emplace_back(rest.substr(0, length));
    rest.remove_prefix(length);
  }
  if (!rest.empty()) refuse_file("'", name, "' has bytes that belong to no text");
  return values;
}

double ArchiveReader::real(std::string_view name) const {
  const double value = any_reals(name, 1).front();
  if (std::isnan(value)) refuse_file("'", name, "' is NaN");
  return value;
}

std::int64_t ArchiveReader::integer(std::string_view name, std::int64_t low, std::int64_t high) const {
  return integers(name, 1, low, high).front();
}

void ArchiveReader::require(bool condition, std::string_view what) {
  if (!condition) refuse_file(what);
}

}  // namespace hanbetsu
