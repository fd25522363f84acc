#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "harness/counters/events/encoding.h"
#include "tare/traits.h"

namespace tare::subject {

// A subject's command line. docs/formats.md describes each option.
struct Arguments {
  bool describe = false;
  bool validate = false;
  std::string workload;  // Empty for every workload.
  std::vector<std::pair<std::string, std::string>> settings;
  std::uint64_t seed = 1;
  std::string input;
  std::string probes = kNoProbes;
  std::string counters{counters::kDefaultNames};
  std::string result;
  std::string trace;
};

extern const char* const kUsage;

// Throws UsageError.
Arguments parse_arguments(std::span<const char* const> words);

}  // namespace tare::subject
