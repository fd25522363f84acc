// Reads the files that a command's output and logs went to, whatever their size. A file that is
// missing reads as empty.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "runtime/base/function_ref.h"

namespace tare::command {

// Calls `visit` with the bytes of each line, its line break included. A very long line comes in
// pieces.
void for_each_line(const std::string& path, FunctionRef<void(std::string_view)> visit);

std::size_t count_lines_with(const std::string& path, std::string_view text);
inline bool file_has(const std::string& path, std::string_view text) {
  return count_lines_with(path, text) > 0;
}

}  // namespace tare::command
