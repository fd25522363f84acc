// One process of one cell: to validate it, to time it, or to simulate it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "harness/launch/protocol.h"
#include "harness/measure/planning/plan.h"
#include "harness/measure/repetition/setups.h"

namespace tare::measure {

// A subject's crash, hang or bad output is returned as a status. Only Interrupted is thrown.
struct Launcher {
  std::vector<unsigned> cpus;
  std::function<void()> each_second;
  std::optional<unsigned> start_cpu;  // Of a timed run.
  Setups* setups = nullptr;           // Needed to run a user's command.

  struct Validation {
    std::uint64_t memory_bytes = 0;
    std::string skip;                   // Why valid parameters can't be run on this subject.
    std::optional<UsageError> refusal;  // The subject exited 2.
    std::string fault;                  // It crashed, hung or broke the protocol.
    Strings notices;                    // What the user must be told, though the cell can run.
  };
  Validation validate(const PlannedCell& cell) const;

  // One process. With a `trace_path`, the subject must also leave its dump there.
  launch::Repetition run_once(const PlannedCell& cell, const std::string& trace_path = {}) const;

  // One repetition. If its process used the PMU, which slows it, only the counters are kept, and a
  // second process without counters gives every other figure.
  launch::Repetition time(const PlannedCell& cell, const std::string& trace_path = {}) const;

  // Gives the checks and the simulated counters, and nothing that was timed. What the subject says
  // of itself sets the status. If only the simulation failed, the status is kOk, `reason` says why,
  // and the counters are null.
  launch::Repetition simulate(const PlannedCell& cell) const;

  // One process of a user's command, which is handed to `wrapper`. Throws ProtocolError.
  launch::Repetition run_wrapped(const PlannedCell& cell, const Strings& wrapper) const;
};

// A warning with its remedy, if a CPU quota stopped that repetition; otherwise empty.
std::string throttling_warning(const launch::Repetition& run);

}  // namespace tare::measure
