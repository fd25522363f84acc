// page.css and page.js, which the build puts into the program.
#pragma once

#include <string_view>

namespace tare::reports {

extern const std::string_view kStyleSheet;
extern const std::string_view kScript;
extern const std::string_view kScriptSha256;  // In hexadecimal.

}  // namespace tare::reports
