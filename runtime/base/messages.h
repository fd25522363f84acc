// Suggestions and quoting, for the runner's messages.
#pragma once

#include <string>
#include <string_view>

#include "runtime/base/errors.h"
#include "runtime/base/strings.h"

namespace tare {

// "ORIGIN: there is no KIND 'NAME'", with the valid names, nearest first, as the fix.
UsageError unknown_name(std::string_view origin, std::string_view kind, std::string_view name,
                        Strings valid);
// `cause`, after "ORIGIN: " unless `origin` is empty.
std::string located(std::string_view origin, std::string_view cause);

// `text` with each control character but newline and tab as '?', so it can't drive a terminal.
std::string without_controls(std::string_view text);
// A line that a POSIX shell would split into `words`.
std::string shell_line(const Strings& words);

}  // namespace tare
