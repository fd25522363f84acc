// Quill, with bounded queues and a sink that keeps the newest messages in memory.
// docs/benchmarks.md lists its settings. A custom sink is denser than Quill's own backtrace.
//
// Why it makes no promise for these checks:
//   memory_with_many_threads, memory_after_churn
//                              Each thread has a queue, which only the backend frees, later.
//   signal_in_event            The handler's message overwrites the one that it interrupted.
//   fork_both_trace, fork_in_event   The child has no backend thread, and waits for it for ever.
//   thread_local_destructors   The thread's queue is written to after Quill has freed it.
//   unloaded_library           A queued message points to static data in the library.
#pragma once

#include <quill/Logger.h>
#include <sched.h>

#include <algorithm>
#include <atomic>

#include "runtime/base/clock.h"
#include "tare/tracer.h"
#include "tracers/quill/message_ring.h"
#include "tracers/support/cut.h"

namespace tare {
namespace quill_peer {

struct Options {
  static constexpr quill::QueueType queue_type = quill::QueueType::BoundedBlocking;
  // Quill reads it when a thread first logs.
  static inline constinit thread_local std::uint32_t initial_queue_capacity = 0;
  static constexpr std::uint32_t blocking_queue_retry_interval_ns =
      quill::FrontendOptions::blocking_queue_retry_interval_ns;
  static constexpr bool huge_pages_enabled = false;
};
using Logger = quill::LoggerImpl<Options>;

// What Quill's macros define for each statement, plus what the sink needs. A Site with no event
// announces a context: its message is the task or CPU of the thread's later events.
struct Site : quill::MacroMetadata {
  constexpr Site(const char* format, const EventInfo* info, TraceContext kind)
      : MacroMetadata("tare:0", "", format, nullptr, quill::LogLevel::Info, Log),
        event(info),
        context(kind) {}

  const EventInfo* event;
  TraceContext context;
};

// The event's format and one more character, since Quill trims a message that ends in a newline.
template <Event E>
inline constexpr auto kFormat = [] {
  std::array<char, E::kInfo.format.size() + 2> format{};
  *std::copy(E::kInfo.format.begin(), E::kInfo.format.end(), format.begin()) = ';';
  return format;
}();

// The task and the CPU that this thread last announced to the sink. They are per thread because all
// of a thread's writers share its one queue.
inline constexpr std::uint64_t kUntold = UINT64_MAX;
inline constinit thread_local std::array<std::uint64_t, 2> told_ids{kUntold, kUntold};

}  // namespace quill_peer

class QuillTracer {
 public:
  static constexpr std::string_view kSummary =
      "Quill " TARE_QUILL_VERSION ": per-thread queues, formatted by a backend thread into a ring";
  // Memory is not bounded because every thread needs a queue, however many there are.
  static constexpr TracerPromises kPromises{.keeps_newest = true,
                                            .shares_budget = true,
                                            .counts_aged_out = true,
                                            .binary_strings = true,
                                            .reads_while_running = true};

  class Writer {
   public:
    explicit Writer(QuillTracer& tracer);
    ~Writer();
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;

    void switch_task(TaskId task) noexcept { task_ = task; }
    void emit(const Event auto& event) noexcept { log<TraceContext::kTask>(task_, event); }
    void emit_on_cpu(const Event auto& event) noexcept {
      log<TraceContext::kCpu>(static_cast<std::uint32_t>(sched_getcpu()), event);
    }

   private:
    template <TraceContext kContext, Event E>
    TARE_USES_THREAD_LOCAL void log(std::uint32_t context_id, const E& event) noexcept {
      static constexpr quill_peer::Site kSite(quill_peer::kFormat<E>.data(), &E::kInfo, kContext);
      if (quill_peer::told_ids[static_cast<std::size_t>(kContext)] != context_id) [[unlikely]] {
        tell(kContext, context_id);
      }
      event.apply([this](auto... fields) {
        logger_.log_statement<false, false>(quill::LogLevel::None, &kSite,
                                            cut_if_string(fields)...);
      });
    }

    void tell(TraceContext context, std::uint32_t context_id) noexcept;

    quill_peer::Logger& logger_;
    QuillTracer& tracer_;
    TaskId task_ = kNoTask;
  };

  explicit QuillTracer(const TracerConfig& config);
  ~QuillTracer();

  static std::uint64_t read_clock() noexcept { return read_ticks(); }
  Writer attach_thread() { return Writer(*this); }
  TraceTotals read_back(TraceVisitor visit);

 private:
  void make_queue(std::uint64_t threads_with_queues) const;
  void flush() const;

  const std::uint64_t budget_bytes_;
  std::atomic<std::uint64_t> writers_{0};
  MessageRing ring_;
};

}  // namespace tare
