#include "harness/measure/repetition/callgrind_gaps.h"

#include <fmt/core.h>

#include <array>
#include <map>

#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"

#if __has_include(<sys/rseq.h>)
#include <sys/rseq.h>
#endif

namespace tare::measure {
namespace {

constexpr std::string_view kStandInVariable = "TARE_RSEQ_STAND_IN";
constexpr std::size_t kLargestSimulatedProgramBytes = 2 * kGiB;

// The C library answers these from the vDSO or the rseq area, and without those asks the kernel.
constexpr std::array<std::string_view, 3> kQuickCalls{"clock_gettime", "gettimeofday",
                                                      "sched_getcpu"};
// Such calls are noted if, at this many instructions each, they could move the count by 1%.
constexpr double kMostInstructionsPerQuickCall = 100;

// A profile names a function once, as "fn=(ID) NAME" or "cfn=(ID) NAME", and later by "(ID)" alone.
// "calls=COUNT ..." follows the line that names the function called.
std::map<std::string_view, double> quick_calls_in(std::string_view profile) {
  std::map<std::string_view, std::string_view> names;  // By "(ID)".
  std::map<std::string_view, double> calls;
  std::string_view id;
  while (!profile.empty()) {
    std::string_view line = profile.substr(0, profile.find('\n'));
    profile.remove_prefix(std::min(line.size() + 1, profile.size()));
    const std::string_view key = line.substr(0, line.find('=') + 1);
    line.remove_prefix(key.size());
    const std::string_view first_word = line.substr(0, line.find(' '));
    if (key == "fn=" || key == "cfn=") {
      id = first_word;
      for (const std::string_view name : kQuickCalls) {
        if (line.substr(0, line.find('@')).ends_with(name)) names[id] = name;
      }
    } else if (key == "calls=" && names.contains(id)) {
      calls[names[id]] += static_cast<double>(parse_count(first_word).value_or(0));
    }
  }
  return calls;
}

}  // namespace

Strings rseq_stand_in_command() {
#if __has_include(<sys/rseq.h>)
  if (__rseq_size > 0) return {"/usr/bin/env", fmt::format("{}=1", kStandInVariable)};
#endif
  return {};
}

// Code finds its thread's rseq area through the C library's symbol __rseq_offset.
std::string rseq_fallback_note(const std::string& program, RseqStandIn stand_in) {
  try {
    const std::string code = read_file(program, kLargestSimulatedProgramBytes);
    const auto has = [&](std::string_view word) { return code.find(word) != std::string::npos; };
    if (!has("__rseq_offset") || (stand_in == RseqStandIn::kOffered && has(kStandInVariable))) {
      return {};
    }
  } catch (const UsageError&) {
    return {};  // Nor can Callgrind read it, and that will be reported.
  }
  return "the simulator has no rseq, so code that uses it took its fallback path";
}

std::string system_call_note(std::string_view profile, double instructions) {
  Strings names;
  for (const auto& [name, calls] : quick_calls_in(profile)) {
    if (calls * kMostInstructionsPerQuickCall < instructions / 100) continue;
    names.emplace_back(name);
  }
  if (names.empty()) return {};
  return fmt::format(
      "under the simulator {} made system calls, which a real run doesn't, so each call is "
      "miscounted by up to {} instructions",
      join(names, " and "), kMostInstructionsPerQuickCall);
}

}  // namespace tare::measure
