#include "serving/disk.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <string>
#include <system_error>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include "model/archive.hpp"
#include "model/bytes.hpp"
#include "runtime/refuse.hpp"

namespace hanbetsu {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

#ifdef _WIN32
File open_file(const fs::path& path, const char* mode) {
  return File(_wfopen(path.c_str(), fs::path(mode).c_str()));
}
bool reach_disk(std::FILE* file) { return std::fflush(file) == 0 && _commit(_fileno(file)) == 0; }
#else
File open_file(const fs::path& path, const char* mode) { return File(std::fopen(path.c_str(), mode)); }
bool reach_disk(std::FILE* file) { return std::fflush(file) == 0 && fsync(fileno(file)) == 0; }
#endif

[[noreturn]] void fail(const char* action, const fs::path& path, int error = errno) {
  throw fs::filesystem_error(action, path, std::error_code(error, std::generic_category()));
}

// Opening a pipe could wait for ever, and renaming over a device would destroy it.
fs::file_status ordinary_status(const char* action, const fs::path& path) {
  if (path.native().find(fs::path::value_type{}) != fs::path::string_type::npos) {
    refuse("The path holds a null character. Remove it.");
  }
  const fs::file_status status = fs::status(path);
  if (fs::is_directory(status)) fail(action, path, EISDIR);
  if (fs::is_other(status)) refuse(path, " is not an ordinary file. For a stream, pass the model as bytes.");
  return status;
}

}  // namespace

Buffer<std::byte> read_archive(const fs::path& path) {
  constexpr const char* action = "cannot read the model";
  ordinary_status(action, path);
  const File file = open_file(path, "rb");
  if (!file) fail(action, path);
  // Asked of the open file, since another process may be saving a new model under the same name.
  const long end = std::fseek(file.get(), 0, SEEK_END) == 0 ? std::ftell(file.get()) : -1;
  if (end < 0) fail(action, path);
  const auto size = static_cast<std::size_t>(end);
  const auto read_start = [&](std::span<std::byte> into) {
    if (std::fseek(file.get(), 0, SEEK_SET) != 0) fail(action, path);
    for_each_piece(into, [&](std::span<std::byte> piece) {
      if (std::fread(piece.data(), 1, piece.size(), file.get()) != piece.size()) fail(action, path, EIO);
    });
    return into;
  };
  std::array<std::byte, archive_header_bytes> header{};
  check_archive_header(read_start(std::span(header).first(std::min(size, header.size()))), size);
  Buffer<std::byte> bytes(size);
  read_start(bytes);
  return bytes;
}

void replace_file(const fs::path& path, std::span<const std::byte> bytes) {
  constexpr const char* action = "cannot save the model";
  const fs::file_status older = ordinary_status(action, path);
  const fs::path target = fs::exists(older) ? fs::canonical(path) : path;
  const fs::path draft =
      target.parent_path() / (".hanbetsu-" + std::to_string(std::random_device()()) + ".tmp");
  File file = open_file(draft, "wbx");
  if (!file) fail(action, path);
  try {
    if (fs::exists(older)) fs::permissions(draft, older.permissions());
    for_each_piece(bytes, [&](std::span<const std::byte> piece) {
      if (std::fwrite(piece.data(), 1, piece.size(), file.get()) != piece.size()) fail(action, path);
    });
    if (!reach_disk(file.get())) fail(action, path);
    file.reset();
    fs::rename(draft, target);
  } catch (...) {
    file.reset();
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

}  // namespace hanbetsu
