// Suite files: the flags of `tare run` as TOML keys, with [[run]] tables under top-level defaults.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/measure/planning/options.h"

namespace tare::measure {

struct Suite {
  Request defaults;
  struct Run {
    Selection selection;
    std::string origin;
  };
  std::vector<Run> runs;  // A file with no [[run]] has one, empty.
};

// `path` names the text in errors, and its folder is where relative paths start.
// Throws UsageError.
Suite parse_suite(std::string_view text, const std::string& path);

// The text of suites/PRESET.toml.
std::string_view built_in_suite(Preset preset);

}  // namespace tare::measure
