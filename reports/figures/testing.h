// Made-up results for the rules' tests.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "reports/figures/claim.h"

namespace tare::reports::figures::testing {

using Params = std::vector<results::Named<std::string>>;

inline Metric sampled(std::string name, std::vector<double> samples) {
  const stats::Estimate median = stats::estimate_median(samples);
  return {.name = std::move(name),
          .value = median.value,
          .source = Source::kClock,
          .low = median.low,
          .high = median.high,
          .samples = std::move(samples)};
}

// Three repetitions that agree.
inline Metric steady(std::string name, double value) {
  return sampled(std::move(name), {value, value, value});
}

// `pair` is "TRACER+COLLECTOR", or "TRACER+COLLECTOR+SINK".
inline Cell fake_cell(const std::string& workload, const std::string& pair, Params params,
                      std::vector<Metric> metrics) {
  const Strings plugins = split(pair, '+');
  return {.name = workload + "/" + pair,
          .workload = workload,
          .tracer = plugins[0],
          .collector = plugins[1],
          .probes = plugins.size() > 2 ? plugins[2] : "off",
          .params = std::move(params),
          .metrics = std::move(metrics)};
}

inline Assessment assess_cells(const Claim& claim, std::vector<Cell> cells, double cpus = 2) {
  results::Results results{.machine = {{"cpu_count", cpus}, {"l2_cache_bytes", 0x1p20}}};
  results.cells = std::move(cells);
  return assess(claim, Measurements(std::move(results), "nowhere"));
}

// Whether the verdict is `verdict` and the evidence contains `part`. There must be a remedy if, and
// only if, the claim is not measurable.
inline ::testing::AssertionResult gives(const Assessment& assessment, Verdict verdict,
                                        const std::string& part) {
  const Evidence& evidence = assessment.evidence;
  const bool right = evidence.verdict() == verdict &&
                     evidence.text().find(part) != std::string::npos &&
                     evidence.remedy().empty() == (verdict != Verdict::kNotMeasurable);
  return ::testing::AssertionResult(right)
         << to_string(evidence.verdict()) << ": " << evidence.text();
}

inline constexpr Verdict kYes = Verdict::kReproduced;
inline constexpr Verdict kNo = Verdict::kNotReproduced;
inline constexpr Verdict kUnknown = Verdict::kNotMeasurable;

}  // namespace tare::reports::figures::testing
