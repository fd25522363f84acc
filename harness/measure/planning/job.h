// Everything that one command will measure: its flags, merged with its suite and the defaults.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/conform/conform.h"
#include "harness/measure/planning/options.h"

namespace tare::measure {

struct Job {
  // One for each of the suite's runs, or one for the flags alone. Each names a workload or a
  // command.
  std::vector<Selection> selections;
  // The options of the whole job, with their defaults. Its seed orders the repetitions.
  Request request;
  bool is_suite = false;
  // Flags chose a suite's workloads or plug-ins, so some of its keys may apply to no cell.
  bool narrowed = false;
  // Flags say when to stop, but every selection has a fixed number of repetitions.
  bool has_unused_stop_flags = false;
  // If set, the conformance checks cover these, and not every plug-in that is measured.
  std::optional<conform::PluginNames> plugins_to_check;
  // Of the claims that its selections name, those that these results leave within the noise.
  std::function<Strings(const results::Results&)> undecided_claims;
};

// With no suite and no workload, it takes the preset's suite. Throws UsageError.
Job make_job(const Request& flags, const std::optional<std::string>& suite_path);

}  // namespace tare::measure
