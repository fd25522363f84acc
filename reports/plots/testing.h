// Made-up cells for the tests of the collectors' plots and findings.
#pragma once

#include <string>

#include "reports/testing.h"

namespace tare::reports::testing {

// A cell of `server` with every figure about a collector, in three repetitions. Its worst stall is
// `stall_ns`, and the collector "go" reports its own pauses.
inline results::Cell observed_cell(const std::string& collector, int live_mib, int headroom,
                                   double stall_ns) {
  const double live = live_mib * 0x1p20;
  results::Cell observed =
      cell("server", "null", collector,
           {{"live", std::to_string(live_mib) + "MiB"},
            {"headroom", std::to_string(headroom)},
            {"heap", "none"}},
           {metric("pause_p99_ns", stall_ns / 100), metric("pause_max_ns", stall_ns / 100),
            metric("live_bytes", live, "bytes"), metric("stall_p99_ns", stall_ns / 10),
            metric("stall_max_ns", stall_ns), metric("noise_max_ns", 5e5),
            metric("latency_p50_ns", 1e4), metric("latency_p99_ns", stall_ns / 2),
            metric("latency_p999_ns", stall_ns), metric("wall_ns", 1e11 / headroom),
            metric("cpu_ns", 1e9), metric("gc_mutator_ns", 7e8), metric("gc_assist_ns", 3e8),
            metric("peak_rss_bytes", live * (100 + headroom) / 100, "bytes")});
  if (collector == "go")
    observed.metrics[0].source = observed.metrics[1].source = Source::kReported;
  observed.series = {
      {"pauses",
       {"kind", "duration_ns", "live_bytes"},
       {{"mark-end", 900.0, live}, {"mark-start", 100.0, live}, {"mark-start", 300.0, live}}},
      {"stalls",
       {"repetition", "gap_ns", "time_ratio"},
       {{1.0, 1000.0, 1.0},
        {1.0, 1100.0, 0.2},
        {2.0, 1000.0, 1.0},
        {2.0, 9000.0, 0.5},
        {3.0, 1000.0, 1.0}}},
      {"mmu",
       {"repetition", "window_ns", "utilisation"},
       {{1.0, 1e7, 0.1}, {1.0, 1e8, 0.9}, {2.0, 1e7, 0.7}, {3.0, 1e7, 0.3}}},
      {"noise_mmu", {"repetition", "window_ns", "utilisation"}, {{1.0, 1e7, 0.95}}}};
  return observed;
}

// As a suite would run them: a sweep of `live` and one of `headroom`, which share a cell.
inline results::Results swept_collectors() {
  results::Results results;
  for (const auto& [live_mib, headroom] : {std::pair{64, 100}, {256, 100}, {64, 50}, {64, 400}}) {
    results.cells.push_back(observed_cell("concurrent", live_mib, headroom, 1e6));
    results.cells.push_back(observed_cell("go", live_mib, headroom, 2e7));
  }
  return results;
}

}  // namespace tare::reports::testing
