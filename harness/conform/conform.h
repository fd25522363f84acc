// Runs the conformance suite, each check in a process of its own. It links no plug-in.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/launch/registry.h"
#include "reports/model/results.h"

namespace tare::conform {

using Checks = std::vector<results::ConformanceCheck>;

struct PluginNames {
  Strings tracers;
  Strings collectors;
  Strings probes;
};

struct Options {
  Strings checks;    // Names, or regular expressions that match whole names. Empty for all.
  bool all = false;  // Also try those that the plug-in doesn't promise.
  std::uint64_t seed = 1;
  unsigned repetitions = 1;    // Each takes the next seed.
  std::vector<unsigned> cpus;  // Empty for all that tare may use.
  // Reuse the passes that still hold, as cache.h describes. A failure is always run again.
  bool use_cache = false;
  // A limit for all the checks together. Those that it cuts short or leaves out are kSkipped, with
  // kOutOfTime as their detail.
  std::optional<double> max_time_s;
  std::optional<double> time_limit_s;  // Replaces each check's own.
  std::optional<unsigned> jobs;        // How many checks run at once.
};

inline constexpr const char* kOutOfTime = "the time for the whole run ran out";

// The detail of the single row that a plug-in in another language gets.
inline constexpr const char* kForeign =
    "it is in another language, and so is held to the workloads' checks alone";

// How a detail starts if its check was stopped by its own time limit.
inline constexpr const char* kTimedOut = "the check's process timed out";

// Every check of every named plug-in, with progress on standard error. A plug-in that has no
// conformance program (one in another language, say) gets one kSkipped row that says why, and one
// whose program won't start gets one kFail. Throws UsageError if an entry of Options::checks
// matches nothing, and Interrupted. The calling process must have one thread.
Checks check_plugins(const launch::Registry& registry, const PluginNames& plugins,
                     const Options& options = {});

}  // namespace tare::conform
