// What a gate measures, whatever kind of program gives the figures.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/gate/policy/budgets.h"
#include "harness/gate/verdict/row.h"
#include "harness/measure/rounds/context.h"
#include "reports/model/results.h"

namespace tare::gate {

enum Side : std::uint8_t { kOld, kNew };
inline constexpr std::array kSides{kOld, kNew};
template <class T>
using BothSides = std::array<T, 2>;

constexpr const char* name_of(Side side) { return side == kOld ? "OLD" : "NEW"; }

using measure::OutOfTime;
using measure::RunContext;
using measure::Watchdog;

// One way to run a benchmark. No two trials of a benchmark give the same metric.
struct Trial {
  std::size_t benchmark = 0;  // An index into Comparison::benchmarks.
  bool is_simulated = false;
  // Runs a fresh process for the pair of that number, and gives its status, checks and metrics.
  // Throws OutOfTime or Interrupted.
  std::function<results::Cell(Side, std::size_t pair)> run;
  std::function<void()> before_pair;  // Optional.
  Strings notes;                      // For each of its rows.
  // Optional. Sees each pair in which both runs succeeded, and may add metrics that need both.
  std::function<void(BothSides<results::Cell>&)> after_pair;
};

struct Benchmark {
  BothSides<results::Cell> identity;  // Names and parameters.
  bool has_old = true;  // Otherwise it is run only to see that it works, and for its budgets.
  // If set, this entry holds the long processes of the benchmark with that index. Its rows are
  // reported only if they don't pass.
  std::optional<std::size_t> lengthens;
  // Optional. Runs one process for a profile. With a `wrapper`, which is Callgrind, it hands its
  // command to that, and both sides do the same work.
  std::function<results::Cell(Side, const Strings& wrapper)> run_for_profile{};
  bool runs_under_callgrind = false;
};

struct Comparison {
  std::vector<Benchmark> benchmarks;
  // For a shard: a digest of the names of all the shards' benchmarks.
  std::string dealt;
  std::vector<Trial> trials;  // At least one for each benchmark.
  Rows rows;                  // Those that were settled without sampling.
  Strings notices;
  Extent extent = Extent::kWhole;

  bool is_long(std::size_t trial) const {
    return benchmarks[trials[trial].benchmark].lengthens.has_value();
  }
};

// A side that wasn't run, because the other failed first, is empty.
using Pair = BothSides<results::Cell>;

// Leaves a cell, or every cell that a trial gives, only the named metrics or all but those.
enum class Keep : std::uint8_t { kOnly, kAllBut };
void keep_metrics(results::Cell& cell, const Strings& names, Keep keep);
void keep_metrics(Trial& trial, Strings names, Keep keep);

// "NEW failed: REASON", for a cell whose status isn't kOk.
std::string failure_of(Side side, const results::Cell& cell);

inline constexpr const char* kNoTimeToMeasure =
    "the time ran out before it was measured: raise --max-time";

}  // namespace tare::gate
