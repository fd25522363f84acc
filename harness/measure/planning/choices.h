// Checks the names in a selection against what was built.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/launch/registry.h"
#include "harness/measure/planning/commands.h"
#include "harness/measure/planning/request.h"

namespace tare::measure {

// The plug-ins of one cell.
struct Choice {
  const launch::Subject* subject;
  std::string probes;
  std::shared_ptr<const CommandSubject> users_command{};
};

// Both throw UsageError.
const launch::WorkloadDescription& choose_workload(const launch::Registry& registry,
                                                   const std::string& name,
                                                   const std::string& origin);
// Every combination of the selection's plug-ins. One that can't be run is an error if flags asked
// for it. If a suite did, it only gets a notice, as a suite is written for many machines.
std::vector<Choice> choose_plugins(const launch::Registry& registry, const Selection& selection,
                                   const launch::WorkloadDescription& workload, bool is_suite,
                                   Strings& notices);

// Why no subject runs `workload` on this pair, and the fix.
UsageError missing_subject(const launch::Registry& registry, const std::string& tracer,
                           const std::string& collector, const std::string& workload);

}  // namespace tare::measure
