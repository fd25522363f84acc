// What a user asks to have measured, through flags or a suite file. options.cc has a row for each
// field. A field that is empty was not given.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/base/errors.h"
#include "runtime/base/strings.h"

namespace tare::measure {

inline constexpr const char* kDefaultOut = "tare-results";
inline constexpr unsigned kMostRepetitions = 10'000;

enum class Preset : std::uint8_t { kSmoke, kQuick, kFull };
// kAuto simulates a cell only if its hardware counters came back null.
enum class Simulate : std::uint8_t { kNever, kAuto, kAlways };

// An `origin` is "FILE:LINE" for a suite's key, and empty for a flag or a default.
struct NameList {
  Strings names;
  std::string origin;
};

struct Sweep {
  std::string key;
  Strings values;
  std::string origin;
};

// The options that each [[run]] of a suite may set for itself. They select a cell for every
// combination of the lists and sweeps, and say how those cells are measured.
struct Selection {
  NameList workloads;
  NameList commands;  // As typed, in place of workloads. The next few are for these alone.
  std::optional<std::string> setup;
  std::optional<std::string> prepare;
  std::optional<std::string> ready;
  std::optional<std::string> load;
  std::optional<std::string> conclude;
  std::optional<std::string> cleanup;
  std::optional<std::string> output;
  std::optional<bool> show_output;
  std::optional<bool> ignore_failure;
  NameList tracers;
  NameList collectors;
  NameList probes;
  std::vector<Sweep> sweeps;
  Strings counters;
  std::optional<std::string> input;
  std::optional<unsigned> repetitions;
  std::optional<double> precision;  // As a fraction.
  std::optional<unsigned> warmups;
  std::optional<Simulate> simulate;
  std::optional<Preset> preset;
  std::optional<std::uint64_t> seed;
  std::optional<double> timeout_s;
  std::optional<bool> keep_traces;
  // No option sets this. If it names a claim, the cells go on past their `repetitions` while that
  // claim is undecided: see Job::undecided_claims.
  std::string claim;
};

struct ShardChoice {
  unsigned index = 1;  // From 1.
  unsigned count = 1;
};

// All the options: a selection, and those that hold for a whole suite.
struct Request {
  Selection selection;
  std::optional<double> max_time_s;
  Strings goals;
  std::vector<unsigned> cpus;
  std::optional<std::string> out;
  std::optional<bool> resume;
  std::optional<ShardChoice> shard;
  std::optional<bool> conform;
};

}  // namespace tare::measure
