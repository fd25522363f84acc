// A workload whose instructions are known, to check a PMU's count against. The calling thread runs
// a loop of four instructions, and a thread that is no mutator then runs the same loop.
#pragma once

#include <cstdint>
#include <thread>

#include "tare/workload.h"

namespace tare {

class LoopWorkload {
 public:
  static WorkloadInfo describe() {
    return {.family = "tracer microscope",
            .summary = "runs a loop of four Arm instructions",
            .parameters = {{"turns", "of the mutator's loop", "1M"},
                           {"helper_turns", "of the other thread's loop", "1M"}}};
  }

  explicit LoopWorkload(const WorkloadConfig& config)
      : turns_(config.settings.count("turns", 1, kMostTurns)),
        helper_turns_(config.settings.count("helper_turns", 1, kMostTurns)) {}

  MemoryNeeds memory_needs() const { return {}; }

  template <Tracer T, Collector C>
  void run(const Plugins<T, C>& plugins, Trial& trial) {
    const ThreadTask task(plugins);
    trial.start_timing();
    std::uint64_t done = loop(turns_);
    std::thread([&] { done += loop(helper_turns_); }).join();
    trial.stop_timing(/*operations=*/done, /*events=*/0);
    trial.add_check("checksum", done);
  }

 private:
  static constexpr std::uint64_t kMostTurns = 1'000'000'000;

  // Returns the turns that it made.
  static std::uint64_t loop(std::uint64_t turns) noexcept {
    std::uint64_t done = 0;
    asm volatile("1: add %0, %0, #1; nop; subs %1, %1, #1; b.ne 1b"
                 : "+r"(done), "+r"(turns)
                 :
                 : "cc");
    return done;
  }

  std::uint64_t turns_;
  std::uint64_t helper_turns_;
};

}  // namespace tare
