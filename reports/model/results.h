// What a run measured, as plain data. docs/formats.md describes the file that holds it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tare/metrics.h"
#include "tare/status.h"

namespace tare::results {

using Value = Series::Value;

// Lists of named things keep their order, in the file too. No name occurs twice in one list.
template <class T>
struct Named {
  std::string name;
  T value{};

  bool operator==(const Named&) const = default;
};

// What a cell's workload, tracer and collector declare, as tare/traits.h spells it. Words that this
// version doesn't know are kept.
struct Traits {
  std::vector<std::string> names;
  bool declared = false;  // If not, they are not saved: see undeclared_traits.h.

  bool operator==(const Traits&) const = default;
};

// The families of the cells that other tools measured. Their times are for one iteration.
inline constexpr const char* kBenchmarkFamily = "Google Benchmark";
inline constexpr const char* kGoTestFamily = "go test";
inline constexpr const char* kJmhFamily = "JMH";
inline constexpr const char* kHyperfineFamily = "hyperfine";
inline constexpr const char* kPytestFamily = "pytest-benchmark";
// The family of every cell that runs a user's command. Its workload is the command's name.
inline constexpr const char* kCommandFamily = "command";
// The workload and the family of every cell that was read from a collector's log.
inline constexpr const char* kImportedLog = "imported";

// The value of the parameter `heap` that asks for a search.
inline constexpr const char* kMinHeap = "min";
// Likewise of a workload's parameter `rate`.
inline constexpr const char* kSustainable = "sustainable";

struct Cell {
  std::string name;
  std::string workload;
  std::string family;
  std::string tracer;
  std::string collector;
  std::string probes;
  std::vector<Named<std::string>> params;  // As typed.
  std::string input;                       // Empty if the workload generated its own.
  Status status = Status::kOk;
  std::string reason;  // Why the status is not kOk.
  std::vector<Named<std::uint64_t>> checks;
  std::vector<Metric> metrics;
  std::vector<Series> series;
  std::string trace;  // The first repetition's dump, relative to this file; empty if none was kept.
  unsigned shard = 0;  // In merged results, the index of the shard that measured it; otherwise 0.
  // Which of "tracer", "collector" and "probes" broke a promise. It is not saved: the reports work
  // it out from the conformance checks.
  std::vector<std::string> nonconforming;
  Traits traits;
  // The round of each repetition, from 1 and rising. Empty if it took part in every round up to its
  // last. Repetitions of one round ran back to back: see pairing.h.
  std::vector<unsigned> rounds;
  bool is_sequential = false;  // Its figures decided how many repetitions it got.

  bool has(Trait trait) const;
  // Whether the other cells' overhead is measured against this one.
  bool is_baseline() const { return tracer == kBaselineTracer && probes == kNoProbes; }
  bool operator==(const Cell&) const = default;
};

enum class CheckResult : std::uint8_t { kPass, kFail, kNotPromised, kSkipped };

// One check of the conformance suite, on one plug-in.
struct ConformanceCheck {
  std::string kind;  // "tracer", "collector" or "probes".
  std::string plugin;
  std::string name;
  CheckResult result = CheckResult::kSkipped;
  std::string detail;  // A failure's evidence, or why the check did not run. May have many lines.
  std::string requirement;            // One sentence.
  std::vector<std::string> promises;  // The promises that it tests. A core check has none.
  bool promised = true;    // False if the plug-in lacks one of them, even if it was tried anyway.
  std::uint64_t seed = 0;  // Of the first run that failed, or else of the first run.
  unsigned runs = 0;
  unsigned failures = 0;
  double seconds = 0;   // Of all its runs.
  std::string command;  // A command line that reproduces the failure.

  // Such a failure blocks a gate, and reports mark the plug-in's figures as non-conforming.
  bool breaks_promise() const { return result == CheckResult::kFail && promised; }
  bool operator==(const ConformanceCheck&) const = default;
};

// Which part of a run these results are, under `--shard I/N`.
struct Shard {
  unsigned index = 1;  // From 1.
  unsigned count = 1;
  std::string plan;  // A fingerprint of the whole run's plan, equal in all its shards.
  std::vector<Named<std::uint64_t>> cells;  // Its cells, with their places in that plan.

  bool operator==(const Shard&) const = default;
};

// What merged results keep of a shard, besides its cells.
struct MergedShard {
  unsigned index = 1;
  std::vector<Named<Value>> machine;
  std::string started;

  bool operator==(const MergedShard&) const = default;
};

// Something that a run had not settled when its time ran out.
struct OpenQuestion {
  enum class Kind : std::uint8_t {
    kPrecision,  // The interval of the cell's figure, or of its ratio to `other`'s, is too wide.
    kOrder,      // It is not known which of the two is better, nor that they are level.
    kTail,       // The percentile has too few observations.
  };

  Kind kind = Kind::kPrecision;
  std::string cell;
  std::string other;  // Empty if the question is about one cell.
  std::string metric;
  // How much more measuring would settle it, if later rounds resemble these. Empty if unknown.
  std::optional<double> seconds_needed;

  bool operator==(const OpenQuestion&) const = default;
};

// How a run that chose its own number of repetitions ended.
struct Stopping {
  double precision = 0;  // That was asked for, as a fraction.
  double seconds = 0;    // Spent measuring.
  std::vector<OpenQuestion> open;

  bool operator==(const Stopping&) const = default;
};

struct Results {
  // Facts of any name. Reports show them all, as format_fact() words them.
  std::vector<Named<Value>> machine;
  std::vector<Named<Value>> build;
  std::string command;
  std::uint64_t seed = 1;
  std::vector<Cell> cells;
  std::string started;  // In UTC, as "2026-01-31T23:59:59Z". Empty if it isn't known.
  std::vector<ConformanceCheck> conformance;  // Empty if the suite was not run.
  std::optional<Shard> shard;
  // After `tare merge`. `machine` then holds only the facts that all the shards share.
  std::vector<MergedShard> merged;
  // Each cell or shard that was planned and is not finished, with how far it got. Read it through
  // missing_from(), which also knows the files that predate it.
  std::vector<Named<std::string>> missing;
  std::optional<Stopping> stopping;
  // What each workload and plug-in says of itself, under names like "collector stw".
  std::vector<Named<std::string>> summaries;
  // What the user wants to hold, such as "latency_p99_ns<5ms": see answers/goal.h.
  std::vector<std::string> goals;
  // The names of the cells that the advice recommends. It is saved for scripts, and the reports
  // work it out again.
  std::vector<std::string> recommended;

  bool operator==(const Results&) const = default;
};

// "pass", "fail", "not-promised" or "skipped".
std::string_view to_string(CheckResult result);
std::optional<CheckResult> parse_check_result(std::string_view text);

// The facts of the machine that measured `cell`.
const std::vector<Named<Value>>& machine_of(const Results& results, const Cell& cell);
// The checks on which the tracer, collector or sink of `cell` broke a promise.
std::vector<const ConformanceCheck*> broken_promises(const Results& results, const Cell& cell);
// The current time, in the form of Results::started.
std::string utc_now();

// The element of `list` with that name, or null.
template <class T>
const T* find(const std::vector<T>& list, std::string_view name) {
  for (const T& element : list) {
    if (element.name == name) return &element;
  }
  return nullptr;
}

template <class T>
void add_if_new(std::vector<T>& list, T element) {
  if (find(list, element.name) == nullptr) list.push_back(std::move(element));
}

// One strict JSON document, ending in a newline. Doubles read back exactly. One that isn't finite
// is written as null, and bytes that aren't UTF-8 as U+FFFD.
std::string to_json(const Results& results);
// The document of `tare conform --json`.
std::string to_json(const std::vector<ConformanceCheck>& checks);

// Throws UsageError, naming `origin` and the place.
Results from_json(std::string_view text, const std::string& origin);

// Both throw UsageError. `path` is the file, not its folder; it is replaced atomically.
Results read(const std::string& path);
void write(const Results& results, const std::string& path);

}  // namespace tare::results
