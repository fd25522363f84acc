// Runs one seed in a process of its own, so that a crash or a hang is a result like any other.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "runtime/base/function_ref.h"

namespace tare::soak {

// Counters in memory that the supervisor and its children share. They only ever grow.
struct Tally {
  std::atomic<std::uint64_t> steps{0};  // What the watchdog takes for progress.
  std::atomic<std::uint64_t> cycles{0};
  std::atomic<std::uint64_t> young_cycles{0};
  std::atomic<std::uint64_t> objects{0};
  std::atomic<std::uint64_t> finalized{0};
  std::atomic<std::uint64_t> weak_cleared{0};
  std::atomic<std::uint64_t> messages{0};
  std::atomic<std::uint64_t> out_of_memory{0};
};

class Supervisor {
 public:
  // A child counts as hung if it runs for `patience_ns` without a step.
  explicit Supervisor(std::uint64_t patience_ns);
  ~Supervisor();
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  // Returns what went wrong, or nothing. The caller must be its process's only thread.
  std::string run(FunctionRef<void(Tally&)> body);

  const Tally& tally() const noexcept { return *tally_; }
  // Totals over the children so far. Time spent stopped, as by SIGSTOP, is left out.
  std::uint64_t running_ns() const noexcept { return running_ns_; }
  std::uint64_t cpu_ns() const noexcept { return cpu_ns_; }

 private:
  std::string watch(int child);

  const std::uint64_t patience_ns_;
  Tally* tally_;
  std::uint64_t running_ns_ = 0;
  std::uint64_t cpu_ns_ = 0;
};

}  // namespace tare::soak
