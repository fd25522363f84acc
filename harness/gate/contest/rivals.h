// Two plug-ins of one build as OLD and NEW.
#pragma once

#include <string>
#include <vector>

#include "harness/gate/contest/plans.h"

namespace tare::gate {

// Gives each side's flags its plug-in, and returns the part of a cell that differs. A name is
// "NAME", or "tracer=NAME", "collector=NAME" or "probes=NAME". Throws UsageError.
std::string results::Cell::* choose_rival_plugins(const launch::Registry& registry,
                                                  const BothSides<std::string>& names,
                                                  BothSides<measure::Request>& requests);

// A parameter may be only one of the two's. So each is planned with the first of these, and both
// are then checked with the second, which throws UsageError.
void allow_undeclared_parameters(measure::Job& job);
void require_declared_by_either(const std::vector<measure::Sweep>& sweeps,
                                const BothSides<Field>& fields);

// Leaves OLD a cell for each of NEW's that it has a rival to, under NEW's name. A parameter that
// only one of the plug-ins has keeps no cells apart. Throws UsageError.
void pair_rivals(BothSides<Field>& fields, std::string results::Cell::* part);

}  // namespace tare::gate
