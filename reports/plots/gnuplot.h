#pragma once

#include <optional>
#include <string>

namespace tare::reports {

// Runs the gnuplot on PATH on `script`, within `dir`, with no shell and no user's start-up file.
// Returns what went wrong, if anything did.
std::optional<std::string> run_gnuplot(const std::string& dir, const std::string& script);

}  // namespace tare::reports
