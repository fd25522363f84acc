#include "harness/gate/policy/defaults.h"

#include <array>

#include "harness/gate/policy/metrics.h"
#include "reports/import/gbench/gbench.h"
#include "reports/model/failure_counts.h"
#include "reports/model/labels/cells.h"
#include "runtime/base/units.h"

namespace tare::gate {
namespace {

// docs/gate.md repeats this table.
constexpr auto kMetricDefaults = std::to_array<MetricDefault>({
    {"wall_ns", Treatment::kPlain, 0.05},
    {"cpu_ns", Treatment::kPlain, 0.05},
    {"ns_per_event", Treatment::kPlain, 0.05, 0.5},
    {kNetEventCost, Treatment::kPlain, 0.05, 0.5},
    {"peak_rss_bytes", Treatment::kPlain, 0.10, kMiB},
    // A container that doubles can take twice the memory for one more element.
    {kMemoryGrowth, Treatment::kTail, 1, kLeastMemoryGrowthBytes},
    {"bytes_per_event", Treatment::kPlain, 0.02},
    {"events_lost", Treatment::kPlain, 0.05},
    {"retention_events", Treatment::kPlain, 0.02},
    {"instructions", Treatment::kPlain, 0.02},
    {"cache_misses", Treatment::kPlain, 0.05, 32},
    {"l1d_misses", Treatment::kPlain, 0.05, 32},
    {"pause_p50_ns", Treatment::kTail, 1, 2e3},
    {"pause_p99_ns", Treatment::kTail, 1, 10e3, "noise_p99_ns"},
    // 20 µs is where a mutator's gap starts to count as lost time.
    {"stall_p99_ns", Treatment::kTail, 1, 20e3, "noise_p99_ns"},
    {"latency_p50_ns", Treatment::kTail, 1, 20e3},
    {"latency_p99_ns", Treatment::kTail, 1, 20e3, "noise_p99_ns"},
    {"latency_p999_ns", Treatment::kTail, 1, 20e3, "noise_max_ns"},
    // Single events are timed in ticks of up to 10 ns.
    {"event_p99_ns", Treatment::kTail, 1, 50},
    {"event_p999_ns", Treatment::kShown, 1},
    {"event_max_ns", Treatment::kShown, 1},
    {"pause_max_ns", Treatment::kShown, 1},
    {"stall_max_ns", Treatment::kShown, 1},
    {"latency_max_ns", Treatment::kShown, 1},
});

}  // namespace

std::span<const MetricDefault> metric_defaults() { return kMetricDefaults; }

MetricDefault default_for(const results::Cell& cell, const results::Metric& metric) {
  MetricDefault found{.metric = metric.name};
  for (const MetricDefault& known : kMetricDefaults) {
    if (known.metric == metric.name) found = known;
  }
  if (metric.name.ends_with(kSlopeSuffix)) found = {metric.name, Treatment::kTail, 0, 0.5};
  // A plug-in's own losses. A wait for memory comes and goes with the machine, and stalls judge it.
  if (results::counts_failures(metric.name) && metric.better == "lower" &&
      metric.name != "gc_allocation_stalls") {
    found.treatment = Treatment::kPlain;
  }
  // Its threads take turns, so its times are those of the turn-taking.
  if (cell.workload == "retention" && (metric.name == "wall_ns" || metric.name == "cpu_ns")) {
    found.treatment = Treatment::kIncidental;
  }
  if (cell.family == results::kBenchmarkFamily) {
    // Nothing is known of a program's own counters, not even whether they were multiplexed.
    if (metric.source == "reported" && metric.name != "iterations")
      found = {metric.name, Treatment::kShown};
  } else if (metric.name.ends_with("_misses") && metric.source != "simulated" &&
             found.treatment == Treatment::kPlain) {
    found.treatment = Treatment::kShown;  // A real cache is shared with the machine's other work.
  }
  return found;
}

bool is_pause_length(std::string_view metric) {
  return metric.starts_with("pause_") || metric.starts_with("safepoint_");
}

bool lacks_for_want_of_pauses(const results::Cell& cell, std::string_view metric) {
  return is_pause_length(metric) && reports::value_of(cell, "pause_count") == 0.0;
}

}  // namespace tare::gate
