// `tare gate` from start to end. docs/method.md describes the method.
//
//   planning/    turns OLD and NEW, be they builds, plug-ins, programs or commands, into a
//                Comparison: the benchmarks that both have, and the Trials that run their processes
//   sampling/    asks measure/rounds for pairs. A Ledger keeps one benchmark's pairs, and the
//                Scoreboard makes Rows of them, each in a PendingRow while it is sampled
//   policy/      says which metrics get a row, and each one's limit
//   verdict/     judges a row by its bounds
//   diagnosis/   profiles what regressed, to name the culprits or find that only the layout changed
//   output/      writes the rows in every format
//
// compare/ gets its rows from saved files instead, and calibration/ gives sampling/ recorded pairs.
#pragma once

#include <optional>
#include <string>

#include "harness/gate/output/gate_result.h"
#include "harness/gate/policy/policy.h"
#include "harness/gate/sampling/comparison.h"
#include "harness/measure/planning/request.h"

namespace tare::gate {

struct Options {
  BothSides<std::string> sides;  // As typed.
  measure::Request request;      // The flags that it shares with `tare run`.
  std::optional<std::string> suite;
  std::optional<std::string> filter;
  Policy policy;
  Strings programs;  // Google Benchmark programs, or folders of them, within OLD and NEW.
  std::optional<double> min_time_s;  // How long each Google Benchmark process measures.
  bool fail_fast = false;
};

// Throws UsageError for a wrong call, and Interrupted. The calling process must have one thread.
GateResult run_gate(const Options& options);

}  // namespace tare::gate
