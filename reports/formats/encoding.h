#pragma once

#include <string_view>

namespace tare {

// A file's text without its UTF-8 byte-order mark. Throws UsageError, naming `origin`, if it starts
// with the mark of another encoding, such as the UTF-16 that PowerShell writes.
std::string_view require_utf8(std::string_view text, std::string_view origin);

}  // namespace tare
