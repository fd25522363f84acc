// Joins the command line with its suite file, or with the preset's.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/measure/planning/request.h"

namespace tare::measure {

struct Job {
  std::vector<Selection> selections;  // Each has a workload.
  bool is_suite = false;
  // Flags chose a suite's workloads or plug-ins, so some of its keys may apply to no cell.
  bool narrowed = false;
  std::uint64_t seed = 1;      // For the order of repetitions.
  std::vector<unsigned> cpus;  // Empty for all that tare may use.
  std::string out;
  bool resume = false;
  std::optional<ShardChoice> shard;
  bool conform = false;  // Check the plug-ins' conformance before timing them.
};

inline constexpr const char* kDefaultOut = "tare-results";

// Throws UsageError.
Job make_job(const Request& flags, const std::optional<std::string>& suite_path);

}  // namespace tare::measure
