// Archives on disk. Failures of the system throw std::filesystem::filesystem_error.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

#include "runtime/memory.hpp"

namespace hanbetsu {

/// Checks the header against the file's size before it reads the rest.
Buffer<std::byte> read_archive(const std::filesystem::path& path);

/// Writes a new file beside `path`, flushes it to the disk and renames it, so that `path` is always whole.
/// A symbolic link is followed, and an older file's permissions are kept.
void replace_file(const std::filesystem::path& path, std::span<const std::byte> bytes);

}  // namespace hanbetsu
