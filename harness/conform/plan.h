// Works out which checks a command asks for, before any is run.
#pragma once

#include <string>
#include <vector>

#include "harness/conform/conform.h"

namespace tare::conform {

struct PlannedCheck {
  results::ConformanceCheck check;  // Its result is final if there is no program.
  std::string program;              // Empty if there is nothing to run.
  double time_limit_s = 0;
};

// Tracers, then collectors, then sinks. Throws as check_plugins does.
std::vector<PlannedCheck> plan_checks(const launch::Registry& registry, const PluginNames& plugins,
                                      const Options& options);

// Runs the checks that have a program, and returns all of them. Throws Interrupted.
Checks run_checks(std::vector<PlannedCheck> plan, const Options& options);

// `asked` itself or, if it is empty, every plug-in that is built. Throws UsageError for a name
// that is unknown or unavailable.
PluginNames choose_plugins(const launch::Registry& registry, const PluginNames& asked);

}  // namespace tare::conform
