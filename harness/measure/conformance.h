// Checks the conformance of the plug-ins that a plan is about to time.
#pragma once

#include "harness/conform/conform.h"
#include "harness/measure/planning/plan.h"

namespace tare::measure {

// The plug-ins of the cells that will be run.
conform::PluginNames plugins_of(const Plan& plan);

// Checks those plug-ins, or the ones that the job names. It reuses earlier passes, and prints a
// notice for each broken promise.
conform::Checks check_before_timing(const launch::Registry& registry, const Plan& plan,
                                    const Job& job);

}  // namespace tare::measure
