// Made-up cells for the reports' tests.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "reports/model/results.h"
#include "reports/model/undeclared_traits.h"

namespace tare::reports::testing {

// Three samples, the outer two a tenth from `value`.
inline Metric metric(std::string name, double value, std::string unit = "ns") {
  return {.name = std::move(name),
          .value = value,
          .unit = std::move(unit),
          .better = OpenEnum<Better>(""),
          .source = Source::kClock,
          .low = 0.9 * value,
          .high = 1.1 * value,
          .samples = {0.9 * value, value, 1.1 * value}};
}

inline results::Cell cell(const std::string& workload, const std::string& tracer,
                          const std::string& collector,
                          std::vector<results::Named<std::string>> params,
                          std::vector<Metric> metrics) {
  return {.name = workload + "/" + tracer + "/" + collector,
          .workload = workload,
          .tracer = tracer,
          .collector = collector,
          .probes = "off",
          .params = std::move(params),
          .checks = {{"checksum", 42}},
          .metrics = std::move(metrics),
          .traits = {results::undeclared_traits(workload, collector)}};
}

// A cell of `garbage` with three pauses, the longest of `pause_ns`.
inline results::Cell paused_cell(const std::string& collector, int live_mib, double pause_ns) {
  const double live = live_mib * 0x1p20;
  results::Cell paused =
      cell("garbage", "null", collector, {{"live", std::to_string(live_mib) + "MiB"}},
           {metric("pause_p99_ns", pause_ns), metric("live_bytes", live, "bytes"),
            metric("pause_count", 3, "count"), metric("pause_max_ns", pause_ns)});
  paused.series = {{"pauses",
                    {"duration_ns", "live_bytes"},
                    {{pause_ns, live}, {pause_ns / 2, live}, {pause_ns / 4, live}}}};
  return paused;
}

// A cell of `retention` whose tracer takes `event_bytes` an event.
inline results::Cell retention_cell(const std::string& tracer, int budget_mib,
                                    const std::string& skew, double event_bytes) {
  const double kept = budget_mib * 0x1p20 / event_bytes;
  results::Cell retained = cell("retention", tracer, "stw",
                                {{"budget", std::to_string(budget_mib) + "MiB"}, {"skew", skew}},
                                {metric("retention_events", kept, "count")});
  retained.series = {{"survival",
                      {"age_events", "surviving_ratio"},
                      {{kept, 1.0}, {2 * kept, 0.1}, {2 * kept, 0.2}, {2 * kept, 0.9}}}};
  return retained;
}

// What `tare import` makes of a log with two pauses. `heap` has their live and used bytes.
inline results::Cell log_cell(const std::string& path, const std::vector<results::Value>& heap) {
  results::Cell log = cell("imported", "null", "jvm-g1", {}, {});
  log.input = path;
  log.metrics = {{.name = "pause_count", .value = 2, .unit = "count", .source = Source::kReported},
                 {.name = "pause_p99_ns", .value = 8e6, .unit = "ns", .source = Source::kReported},
                 {.name = "pause_max_ns", .value = 8e6, .unit = "ns", .source = Source::kReported}};
  log.series = {{"pauses",
                 {"time_ns", "kind", "duration_ns", "live_bytes", "used_bytes"},
                 {{1e9, "young", 2e6, heap[0], heap[1]}, {2e9, "full", 8e6, heap[2], heap[3]}}}};
  return log;
}

inline results::ConformanceCheck check(const std::string& kind, const std::string& plugin,
                                       const std::string& name, results::CheckResult result) {
  return {.kind = kind, .plugin = plugin, .name = name, .result = result};
}

inline ::testing::AssertionResult has(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return ::testing::AssertionSuccess() << part;
  return ::testing::AssertionFailure() << "no '" << part << "' in:\n" << text.substr(0, 6000);
}

}  // namespace tare::reports::testing
