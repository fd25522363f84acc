// The value of a flag or of a suite's key, and a parser for each type of value.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/measure/planning/request.h"

namespace tare::measure {

Strings preset_names();
std::string to_string(Preset preset);

// Each parser throws a UsageError that names the option, its place and what it takes.
struct OptionValue {
  std::string name;  // Without the dashes.
  std::string text;
  std::string origin;  // "FILE:LINE", or empty for a flag.

  std::uint64_t whole(std::uint64_t least, std::uint64_t most) const;
  double seconds() const;
  double percent() const;  // As a fraction.
  std::string path() const;
  std::string command() const;
  // The index of the text in `choices`.
  std::size_t choice(const Strings& choices) const;
  Preset preset() const;
  std::vector<unsigned> cpus() const;
  ShardChoice shard() const;
  Sweep sweep() const;

  // These add to what `list` holds already.
  void add_names(NameList& list) const;
  void add_counters(Strings& list) const;
  void add_goals(Strings& list) const;

  [[noreturn]] void refuse(std::string_view wanted) const;
};

// Adds the values to the sweep of that key, or starts one. Throws UsageError if a value is missing.
void add_sweep(std::vector<Sweep>& sweeps, const Sweep& sweep);

}  // namespace tare::measure
