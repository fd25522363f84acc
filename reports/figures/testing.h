// Made-up results for the rules' tests.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "reports/figures/claim.h"

namespace tare::reports::figures::testing {

using Params = std::vector<results::Named<std::string>>;
using MadeUp = std::vector<Cell>;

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
inline Cell made_up(const std::string& workload, const std::string& pair, Params params,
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

inline Study study_made_up(const Claim& claim, MadeUp cells, double cpus = 2) {
  results::Results results{.machine = {{"cpu_count", cpus}, {"l2_cache_bytes", 0x1p20}}};
  results.cells = std::move(cells);
  return study_of(claim, Saved(std::move(results), "nowhere"));
}

// Whether the study has that verdict, with `part` in its evidence, and a remedy just if it should.
inline ::testing::AssertionResult gives(const Study& study, Verdict verdict,
                                        const std::string& part) {
  const Evidence& evidence = study.evidence;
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
