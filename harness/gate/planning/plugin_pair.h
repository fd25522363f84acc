// Two plug-ins of one build as OLD and NEW.
#pragma once

#include <string>
#include <vector>

#include "harness/gate/planning/plans.h"

namespace tare::gate {

// Sets each side's plug-in in its request, and returns the member of Cell in which the sides
// differ. A name is "NAME", "tracer=NAME", "collector=NAME" or "probes=NAME". Throws UsageError.
std::string results::Cell::* choose_plugin_pair(const launch::Registry& registry,
                                                const BothSides<std::string>& names,
                                                BothSides<measure::Request>& requests);

// A --set parameter may belong to only one of the two plug-ins. So each side is planned with
// undeclared parameters allowed, and require_declared_by_either() then throws UsageError for a
// parameter that neither declares.
void allow_undeclared_parameters(measure::Job& job);
void require_declared_by_either(const std::vector<measure::Sweep>& sweeps,
                                const BothSides<SidePlan>& plans);

// For each cell of NEW, finds the cell of OLD that does the same work with the other plug-in, and
// gives it the same name. A parameter that only one plug-in has is ignored in the match. Throws
// UsageError.
void pair_cells(BothSides<SidePlan>& plans, std::string results::Cell::* part);

}  // namespace tare::gate
