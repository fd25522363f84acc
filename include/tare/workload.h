// The workload contract. A workload is seeded, does a fixed amount of work whichever plug-ins it
// runs on, and checks its own output.
#pragma once

#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/settings.h"
#include "tare/metrics.h"
#include "tare/task.h"

namespace tare {

struct WorkloadInfo {
  std::string family;  // "allocation-heavy", "goroutine-style", "network" or "tracer microscope".
  std::string summary;
  std::string input;  // What `--input` takes; empty if it takes nothing.
  std::string default_tracer = kBaselineTracer;
  bool uses_heap = false;             // If so, tare adds the parameters `headroom` and `heap`.
  std::vector<Parameter> parameters;  // tare adds `budget`.
  // The parameters that set how much work is timed. `tare gate` multiplies them all by one factor
  // to get its long processes, and runs none if this is empty.
  std::vector<std::string> work_parameters;
  std::vector<Trait> traits{};
};

struct WorkloadConfig {
  Settings settings;
  std::uint64_t seed = 1;
  std::string input;  // A path, or empty for generated input.
};

struct MemoryNeeds {
  std::uint64_t live_bytes = 0;   // In the collected heap: what `heap=2.5x` multiplies.
  std::uint64_t other_bytes = 0;  // Outside it.
};

// The workload's output is wrong, so the cell gets no score.
class CheckFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// One repetition, as the workload sees it. Any thread may call it, one at a time.
class Trial {
 public:
  virtual ~Trial() = default;

  // Each is called once. Times, counters, pauses and probes cover only what lies between, so set
  // up and warm up before, and verify after.
  virtual void start_timing() = 0;
  // `operations` is how many of the workload's units of work (packets, messages) were timed, and
  // `events` how many events it emitted meanwhile.
  virtual void stop_timing(std::uint64_t operations, std::uint64_t events) = 0;

  // Describes the output. tare fails a cell whose checks differ from those of the other plug-ins.
  // Every workload gives a "checksum", of which the low 53 bits are kept, as JSON holds no more.
  virtual void add_check(std::string_view name, std::uint64_t value) = 0;
  virtual void add_metric(Metric metric) = 0;
  virtual void add_series(Series series) = 0;
};

// The constructor reads the parameters and the input, and throws UsageError if either is bad.
// A workload also has, for every tracer and collector:
//
//   template <Tracer T, Collector C>
//   void run(const Plugins<T, C>& plugins, Trial& trial);
//
// It is called once, on a thread that isn't attached yet, and leaves no thread attached. It throws
// CheckFailure, and lets OutOfMemory through from whichever thread met it.
template <class W>
concept Workload = std::constructible_from<W, const WorkloadConfig&> && requires(const W workload) {
  { W::describe() } -> std::same_as<WorkloadInfo>;
  { workload.memory_needs() } -> std::same_as<MemoryNeeds>;
};

}  // namespace tare
