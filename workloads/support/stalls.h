// What mutators see: the gaps between a worker's clock reads, taken after each small fixed piece of
// work. The machine's part of a gap is reported apart. docs/metrics.md has the definitions.
//
//   Stalls stalls(trial, options);     // Before the workers start. Time through it, not `trial`.
//   stalls.start_timing();
//   stalls.clock().tick();             // On each worker, after each piece of a few microseconds.
//   stalls.stop_timing(operations, events);
//   stalls.report();                   // When the workers have gone.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/base/cpu.h"
#include "tare/workload.h"
#include "workloads/support/delay_meter.h"
#include "workloads/support/gap_log.h"
#include "workloads/support/off_cpu.h"

namespace tare {

// A workload that measures stalls declares this parameter, and `workers`.
Parameter noise_parameter();

struct StallOptions {
  StallOptions(const Settings& settings, std::size_t worker_count);

  std::size_t workers;
  bool noise;
  bool causes = true;  // Turn it off for a runtime that has no probes.
};

// One worker's clock. It records only in the timed region, and a default-constructed one never
// does.
class alignas(kCacheLineBytes) StallClock {
 public:
  // Reads the clock. The first read of the timed region opens the first gap.
  // `due_ns` is when the work that it is about to do fell due, if it has a schedule.
  void tick(std::uint64_t due_ns = 0) noexcept;
  // Says that the worker may now have nothing to do, so the time until its next tick is not a gap.
  void rest() noexcept;

  // For work that comes in steps of tens of nanoseconds: ticks at every `kSteps`th call.
  template <std::uint32_t kSteps>
  [[gnu::always_inline]] void step() noexcept {
    if (++steps_ >= kSteps) [[unlikely]] {
      tick();
    }
  }

 private:
  friend class Stalls;

  std::uint32_t steps_ = 0;  // Since the last tick.
  GapLog* log_ = nullptr;
  const std::atomic<bool>* recording_ = nullptr;
  OffCpuMeter off_cpu_;
  DelayLog* delays_ = nullptr;
  DelayMeter delay_meter_;
};

// Passes everything on to the trial that it wraps, and so learns when the timed region is.
class Stalls final : public Trial {
 public:
  Stalls(Trial& trial, const StallOptions& options);

  // The calling thread's clock. At most `workers` threads may ask. A fiber asks again after
  // anything that may have moved it to another thread.
  StallClock& clock();

  // Measures the noise floor, which takes as long as the timed region did, and adds the metrics and
  // series. It blocks, so no thread may be running in the heap. No thread may be ticking either.
  // `latency_causes` explains the `late` requests if there are any, or else the longest stalls.
  void report(std::span<const LateRequest> late = {});

  void start_timing() override;
  void stop_timing(std::uint64_t operations, std::uint64_t events) override;
  void add_check(std::string_view name, std::uint64_t value) override;
  void add_metric(Metric metric) override;
  void add_series(Series series) override;

 private:
  void report_causes(std::span<const LateRequest> late);
  void report_noise();

  Trial& trial_;
  const bool noise_;
  const bool causes_;
  // Distinguishes this object from an earlier one in which a thread claimed a clock.
  const std::uint64_t serial_;
  std::vector<GapLog> logs_;
  std::vector<DelayLog> delays_;
  std::optional<DelayProbes> delay_probes_;
  std::vector<StallClock> clocks_;
  std::atomic<std::size_t> claimed_{0};
  std::atomic<bool> recording_{false};  // Guards no data: each log has one thread until report.
  std::uint64_t start_ns_ = 0;
  std::uint64_t start_cpu_ns_ = 0;
  double busy_cpus_ = 0;
};

}  // namespace tare
