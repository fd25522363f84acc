// spdlog's backtrace ring. docs/benchmarks.md lists its settings.
//
// Why it makes no promise for these checks:
//   memory_within_budget             A message of over 250 bytes also takes heap memory.
//   signal_in_event, fork_in_event   Both deadlock on the ring's mutex.
//   aged_out_is_exact                The logger does not give out the ring's count of overruns.
//   unloaded_library                 It passes only because this adapter's source locations point
//                                    into the program. spdlog's macros would point into the
//                                    library.
#pragma once

#include <fmt/format.h>
#include <sched.h>

#include <memory>

#include "runtime/base/clock.h"
#include "tare/tracer.h"
#include "tracers/support/format_message.h"
#include "tracers/support/tick_scale.h"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace tare {

class SpdlogTracer {
 public:
  static constexpr std::string_view kSummary =
      "spdlog " TARE_SPDLOG_VERSION ": formatted messages in its backtrace ring";
  // The ring bounds the number of messages, but a long one spills into the heap.
  static constexpr TracerPromises kPromises{.keeps_newest = true,
                                            .shares_budget = true,
                                            .binary_strings = true,
                                            .reads_while_running = true,
                                            .thread_exit_safe = true};

  class Writer {
   public:
    explicit Writer(spdlog::logger& logger) : logger_(logger) {}

    void switch_task(TaskId task) noexcept { task_ = task; }
    void emit(const Event auto& event) noexcept { write(TraceContext::kTask, task_, event); }
    void emit_on_cpu(const Event auto& event) noexcept {
      write(TraceContext::kCpu, static_cast<std::uint32_t>(sched_getcpu()), event);
    }

   private:
    template <Event E>
    void write(TraceContext context, std::uint32_t context_id, const E& event) noexcept {
      fmt::memory_buffer message;
      event.apply([&](auto... fields) { format_message<E>(fmt::appender(message), fields...); });
      log(E::kInfo, context, context_id, {message.data(), message.size()});
    }

    void log(const EventInfo& event, TraceContext context, std::uint32_t context_id,
             std::string_view message) noexcept;

    spdlog::logger& logger_;
    TaskId task_ = kNoTask;
  };

  explicit SpdlogTracer(const TracerConfig& config);
  ~SpdlogTracer();

  static std::uint64_t read_clock() noexcept { return read_ticks(); }
  Writer attach_thread() { return Writer(*logger_); }
  TraceTotals read_back(TraceVisitor visit);

 private:
  std::unique_ptr<spdlog::logger> logger_;
  TickScale scale_;
};

}  // namespace tare
