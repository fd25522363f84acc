// The checks that a call asks for, before any is run.
#pragma once

#include <string>
#include <vector>

#include "harness/conform/conform.h"

namespace tare::conform {

struct Item {
  results::ConformanceCheck check;  // Its result is final if there is no program.
  std::string program;              // Empty if there is nothing to run.
  double time_limit_s = 0;
};

// Tracers, then collectors, then sinks. Throws as check_plugins does.
std::vector<Item> make_agenda(const launch::Registry& registry, const PluginNames& plugins,
                              const Options& options);

// Gives the items' checks, having run those that have a program. Throws Interrupted.
Checks run_agenda(std::vector<Item> agenda, const Options& options);

// Those of `asked`, or if it has none every plug-in that is built. Throws UsageError for a name
// that is unknown or unavailable.
PluginNames choose_plugins(const launch::Registry& registry, const PluginNames& asked);

}  // namespace tare::conform
