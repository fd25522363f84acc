#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tare {

// The whole of a file or pipe. Throws UsageError if it can't be read or is over `limit_bytes`.
std::string read_file(const std::string& path, std::size_t limit_bytes);

// `text` without a leading UTF-8 byte-order mark.
std::string_view without_bom(std::string_view text) noexcept;

// Replaces `path` so that a reader, or a crash, sees the old contents or the new and never a part.
// Throws UsageError.
void write_file_atomically(const std::string& path, std::string_view contents);

}  // namespace tare
