// What a user asks of `tare run`. Flags and a suite's keys are read by the same code.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/base/messages.h"

namespace tare::measure {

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

// The cells of one product of lists, and how to measure them. What is empty was not given.
struct Selection {
  NameList workloads;
  NameList tracers;
  NameList collectors;
  NameList probes;
  std::vector<Sweep> sweeps;
  Strings counters;
  std::optional<std::string> input;
  std::optional<unsigned> repetitions;
  std::optional<Simulate> simulate;
  std::optional<Preset> preset;
  std::optional<std::uint64_t> seed;
  std::optional<double> timeout_s;
  std::optional<bool> keep_traces;
};

struct ShardChoice {
  unsigned index = 1;  // From 1.
  unsigned count = 1;
};

struct Request {
  Selection selection;
  std::vector<unsigned> cpus;
  std::optional<std::string> out;
  std::optional<bool> resume;
  std::optional<ShardChoice> shard;
  std::optional<bool> conform;
};

std::string_view to_string(Preset preset);

// The options that go in a Selection, and with them those that hold for a whole run.
const Strings& selection_options();
const Strings& request_options();

// Both throw UsageError. Lists and sweeps add to what is there; other options replace it.
void apply_option(Request& request, std::string_view name, std::string_view text,
                  const std::string& origin = {});
void add_sweep(Selection& selection, const Sweep& sweep);

// `base`, with whatever `over` gives in its place. Sweeps are replaced key by key.
Selection overlay(Selection base, const Selection& over);

// "2/4". Throws UsageError.
ShardChoice parse_shard(std::string_view text, const std::string& origin = {});
// The value of an option that takes a whole number. Throws UsageError.
std::uint64_t parse_whole_option(std::string_view name, std::string_view text, std::uint64_t least,
                                 std::uint64_t most);

}  // namespace tare::measure
