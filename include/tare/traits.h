// What a workload or plug-in says about itself, so that no report has to know it by name.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tare {

// The only names with a meaning of their own. A cell with both is the baseline that the other
// cells' overhead is measured against.
inline constexpr const char* kBaselineTracer = "null";
inline constexpr const char* kNoProbes = "off";

enum class Trait : std::uint8_t {
  // The workload only exercises a tracer. Its overhead is no real program's, and is left out of
  // rankings and findings.
  kMicroscope,
  // The workload only emits events, so its baseline is an empty loop, and tables omit its overhead.
  kEmptyBaseline,
  // The workload's threads take turns, so its wall and CPU times are those of the turn-taking. They
  // are not gated by default.
  kTakesTurns,
  // The workload has the parameter `working_set` and reports working_set_bytes. Its overhead and
  // cache misses are plotted against them.
  kSweepsWorkingSet,
  // With one worker, the collector needs no second thread under a simulator, so its simulated
  // counts repeat even if it collects.
  kSimulatesOnOneThread,
};

// As the subject protocol and results.json spell it.
constexpr std::string_view to_string(Trait trait) {
  constexpr std::array<std::string_view, 5> kWords{"microscope", "empty_baseline", "takes_turns",
                                                   "sweeps_working_set", "simulates_on_one_thread"};
  return kWords[static_cast<std::size_t>(trait)];
}

}  // namespace tare
