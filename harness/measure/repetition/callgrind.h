// Counters from Callgrind's cache simulator, for machines with no PMU.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "harness/measure/planning/plan.h"
#include "reports/model/results.h"
#include "runtime/base/paths.h"
#include "runtime/base/strings.h"
#include "tare/metric_table.h"

namespace tare::measure {

// Callgrind is up to 165 times slower, but timeouts are generous to begin with.
inline constexpr double kSimulationTimeoutFactor = 20;

inline constexpr std::array kSimulableCounters{metrics::kCacheMisses, metrics::kL1dMisses,
                                               metrics::kInstructions, metrics::kCycles};

// What goes before a subject's command. The cache geometry is fixed, so that figures compare across
// machines: left alone, Callgrind copies the host's.
Strings callgrind_command(const std::string& valgrind, const std::string& profile_path);

// The same for any program and all its descendants, from their first instructions. Each process
// leaves a profile in `folder`, which must hold nothing else.
Strings callgrind_command_for_tree(const std::string& valgrind, const ScratchFolder& folder);

// The four simulable counters. Both throw ProtocolError.
std::vector<Metric> parse_callgrind(std::string_view profile);
std::vector<Metric> parse_callgrind_of_tree(const ScratchFolder& folder);
// The same four, null.
std::vector<Metric> unsimulated_counters(const std::string& reason);

// Adds to the note of each, unless `note` is empty.
void add_note(std::vector<Metric>& simulated, const std::string& note);

// Callgrind's cache model gets non-temporal stores wrong. If one of the cell's plug-ins declares
// them, this nulls every counter but `instructions`.
void withhold_unmodelled(const PlannedCell& planned, std::vector<Metric>& simulated);

}  // namespace tare::measure
