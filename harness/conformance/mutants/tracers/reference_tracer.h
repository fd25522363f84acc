// A plain tracer that keeps every promise, until one of its flaws is switched on.
#pragma once

#include <sys/types.h>

#include <mutex>
#include <set>

#include "harness/conformance/mutants/tracers/flaws.h"
#include "harness/conformance/mutants/tracers/ring.h"
#include "harness/conformance/mutants/tracers/thread_note.h"

namespace tare::mutants {

class ReferenceTracer {
 public:
  static constexpr std::string_view kSummary = "one lock-free ring of large slots";
  static constexpr TracerPromises kPromises = [] {
    TracerPromises all;
    for (const NamedTracerPromise& promise : kTracerPromiseNames) all.*promise.is_made = true;
    return all;
  }();

  class Writer {
   public:
    explicit Writer(ReferenceTracer& tracer);
    Writer(const Writer&) = delete;
    ~Writer();

    void switch_task(TaskId task) noexcept;
    void emit(const Event auto& event) noexcept { widen_and_write(TraceContext::kTask, 0, event); }
    void emit_on_cpu(const Event auto& event) noexcept {
      widen_and_write(TraceContext::kCpu, 0, event);
    }
    void emit_for_client(std::uint32_t client, const Event auto& event) noexcept {
      widen_and_write(TraceContext::kTask, client, event);
    }

    // It reads the clock for every event, which a batch allows.
    struct Batch {
      Writer& writer;

      ~Batch() { writer.in_batch_ = false; }
      void emit(const Event auto& event) const noexcept { writer.emit(event); }
      void emit_on_cpu(const Event auto& event) const noexcept { writer.emit_on_cpu(event); }
    };
    Batch batch() noexcept;

   private:
    friend ReferenceTracer;

    template <Event E>
    void widen_and_write(TraceContext context, std::uint32_t client, const E& event) noexcept {
      static constexpr Site kSite{E::kInfo.id};
      event.apply([&](auto... fields) {
        write(context, client, kSite, std::array<FieldValue, sizeof...(fields)>{widen(fields)...});
      });
    }

    void write(TraceContext context, std::uint32_t client, const Site& site,
               std::span<const FieldValue> fields) noexcept;
    bool drops_event() noexcept;
    bool drops_at_wrap(TraceContext context) noexcept;
    std::uint64_t time_of_event() noexcept;
    std::uint32_t id_of(TraceContext context) noexcept;

    ReferenceTracer& tracer_;
    const std::uint32_t number_;
    TaskId task_ = kNoTask;
    ThreadNote note_;
    // Only flaws use the rest.
    bool in_batch_ = false;
    std::uint32_t batched_ = 0;
    std::uint64_t last_ns_ = 0;
    const bool is_one_too_many_;
    const std::uint32_t first_cpu_;
    TaskId last_events_task_ = kNoTask;
    std::uint16_t sequence_ = 0;
    std::uint16_t switches_ = 0;
    std::vector<char> buffer_;
    Payload staging_;
  };

  explicit ReferenceTracer(const TracerConfig& config);
  ReferenceTracer(const ReferenceTracer&) = delete;
  ~ReferenceTracer();

  static std::uint64_t read_clock() noexcept;
  static TraceTotals read_after_crash(const std::string& folder, TraceVisitor visit);
  static TraceTotals read_saved(const std::string& path, TraceVisitor visit);

  Writer attach_thread() { return Writer(*this); }
  std::uint32_t add_client(std::string_view name);
  TraceTotals read_back(TraceVisitor visit);
  void read_threads(FunctionRef<void(const TraceThread&)> visit);
  // Saves the ring at once, for the first few triggers.
  bool trigger() noexcept;

 private:
  Ring ring_;
  const std::string trigger_folder_;
  std::uint32_t triggers_ = 0;
  std::mutex mutex_;  // Guards the clients' names and the notes.
  std::set<const ThreadNote*> notes_;
  std::atomic<std::uint32_t> writers_made_ = 0;
  // Only flaws use the rest.
  const pid_t first_process_;
  std::atomic<std::uint32_t> writers_alive_ = 0;
  std::atomic<TaskId> shared_task_ = kNoTask;
  std::atomic<pid_t> lock_holder_ = 0;
  std::atomic<std::uint16_t> cpu_events_ = 0;
  std::atomic<std::uint8_t> reads_ = 0;
  std::vector<char> snapshot_;
};

}  // namespace tare::mutants
