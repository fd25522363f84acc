// What each thread did and when, read from the probe hits in a compact trace.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reports/figures/claim.h"

namespace tare::reports::figures {

// Times are from the first hit that was read.
struct Span {
  double begin_ns = 0;
  double end_ns = 0;
  std::uint64_t task = 0;
};

struct ThreadActivity {
  std::vector<Span> tasks;  // Each from its switch in to its switch out, assists included.
  std::vector<Span> assists;
  std::vector<Span> background;
};

// Has only spans whose two ends are both in the trace, each list in order of time.
struct Activity {
  std::map<std::uint64_t, ThreadActivity> threads;  // By the kernel's ID.
  std::vector<Span> pauses;
  std::vector<Span> markings;
  std::set<std::uint64_t> spinners;  // The tasks that never allocate.
};

// Throws UsageError if the trace is missing or damaged, or its tracer lost events.
Activity read_activity(const std::string& trace_path);

// `marking_cpus` is how many CPUs the collector's threads kept busy while it marked. Without it,
// the trace's spans stand in.
Assessment assess_activity(const Activity& activity, double cpus,
                           std::optional<double> marking_cpus = {});

}  // namespace tare::reports::figures
