// LTTng-UST in snapshot mode. docs/benchmarks.md lists its settings, and attribution.h
// explains how events get their tasks.
//
// The budget is split evenly over the usable CPUs, and each share is rounded down to a power of
// two, so on 6 CPUs LTTng can use only 75% of 4 MiB. The buffers must fit in /dev/shm. The extra
// sub-buffer that LTTng keeps for its reader is not charged to it. With more busy threads than
// CPUs, LTTng drops events when a buffer wraps round to a writer that was preempted in an event.
//
// Why it makes no promise for these checks:
//   oldest_go_first, one_thread_fills_budget   Each CPU has a buffer of its own.
//   aged_out_is_exact   A snapshot counts discarded events, but not overwritten ones.
//   read_during_event   A snapshot leaves out any sub-buffer that has an unfinished event.
//   forks and crashes   This adapter's limit. LTTng handles both, given liblttng-ust-fork.so and a
//                       daemon that outlives the program.
#pragma once

#include <sched.h>

#include <array>
#include <atomic>
#include <string>
#include <vector>

#include "runtime/base/clock.h"
#include "tare/tracer.h"
#include "tracers/lttng/attribution.h"
#include "tracers/lttng/provider.h"
#include "tracers/lttng/snapshot.h"
#include "tracers/support/tick_scale.h"

namespace tare {
namespace lttng {

// Shared with the CPU and clock overrides that liblttng-ust calls during a tracepoint.
struct CurrentWrite {
  int buffer = 0;           // The buffer that it is to use.
  std::uint64_t ticks = 0;  // The time that it was given.
};
inline constinit thread_local CurrentWrite current_write [[gnu::tls_model("initial-exec")]];

// Of one CPU's buffer. LTTng takes only powers of two.
struct Geometry {
  std::uint64_t sub_buffers = 0;
  std::uint64_t sub_buffer_bytes = 0;
};
Geometry geometry_for(std::uint64_t budget_bytes, std::uint64_t cpus, std::uint64_t page_bytes);

}  // namespace lttng

class LttngTracer {
  struct alignas(kCacheLineBytes) Buffer {
    std::atomic<lttng::Claim> claim;
  };

 public:
  static constexpr std::string_view kSummary =
      "LTTng-UST " TARE_LTTNG_VERSION ": per-CPU buffers in snapshot mode";
  static constexpr TracerPromises kPromises{.bounded_memory = true,
                                            .keeps_newest = true,
                                            .binary_strings = true,
                                            .signal_safe = true,
                                            .thread_exit_safe = true,
                                            .survives_unloading = true};

  class Writer {
   public:
    explicit Writer(LttngTracer& tracer)
        : provider_(*tracer.provider_), buffers_(tracer.buffers_.data()), tracer_(tracer) {}

    void switch_task(TaskId task) noexcept { task_ = task; }

    template <Event E>
    TARE_USES_THREAD_LOCAL void emit(const E& event) noexcept {
      const int number = tracer_.buffer_of(sched_getcpu());
      lttng::current_write.buffer = number;
      Buffer& buffer = buffers_[number];
      // Relaxed will do: LTTng's reservation, a full barrier, lies between the two loads.
      lttng::Claim claim = buffer.claim.load(std::memory_order_relaxed);
      if (claim.task != task_ || claim != mine_ || &buffer != claimed_) [[unlikely]] {
        claim = take(buffer);
      }
      provider_.for_task[E::kInfo.id](&event);
      if (buffer.claim.load(std::memory_order_relaxed) != claim) [[unlikely]] {
        provider_.stray(lttng::current_write.ticks, task_);
      }
    }

    template <Event E>
    TARE_USES_THREAD_LOCAL void emit_on_cpu(const E& event) noexcept {
      const auto cpu = static_cast<unsigned>(sched_getcpu());
      const int number = tracer_.buffer_of(cpu);
      // The buffer says which CPU an event is from, so another CPU's won't do.
      if (tracer_.cpus_[number] != cpu) [[unlikely]] {
        tracer_.events_without_buffer_.fetch_add(1, std::memory_order_relaxed);
        return;
      }
      const lttng::CurrentWrite interrupted = lttng::current_write;
      lttng::current_write.buffer = number;
      provider_.for_cpu[E::kInfo.id](&event);
      lttng::current_write = interrupted;
    }

   private:
    lttng::Claim take(Buffer& buffer) noexcept;

    const lttng::Provider& provider_;
    Buffer* buffers_;
    LttngTracer& tracer_;
    TaskId task_ = kNoTask;
    // This writer's latest claim, whose record is therefore written.
    lttng::Claim mine_;
    const Buffer* claimed_ = nullptr;
  };

  explicit LttngTracer(const TracerConfig& config);
  ~LttngTracer();

  static std::uint64_t read_clock() noexcept { return read_ticks(); }
  Writer attach_thread();
  TraceTotals read_back(TraceVisitor visit);

 private:
  void destroy_session() noexcept;
  // A CPU that the process gained after the tracer started borrows the first buffer.
  int buffer_of(unsigned cpu) const noexcept { return buffer_by_cpu_[cpu % buffer_by_cpu_.size()]; }

  const std::vector<unsigned> cpus_;  // By buffer. They share the budget.
  std::array<std::uint16_t, 8192> buffer_by_cpu_{};
  std::atomic<std::uint64_t> events_without_buffer_ = 0;
  std::vector<Buffer> buffers_;
  lttng::Geometry geometry_;
  const lttng::Provider* provider_ = nullptr;
  std::string session_;
  lttng::Snapshot snapshot_;
  TickScale scale_;
};

}  // namespace tare
