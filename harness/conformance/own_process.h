// The process in which one check runs.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "harness/conformance/suite.h"

namespace tare::conformance {

// Null if the plug-in's suite has no such check.
const Check* find_check(const Plugin& plugin, std::string_view name);

// Runs the check, writes its verdict to standard output, and exits.
[[noreturn]] void become_check(const Plugin& plugin, const Check& check, std::uint64_t seed,
                               const std::function<void()>& before_body);

}  // namespace tare::conformance
