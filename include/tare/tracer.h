// The tracer contract. docs/plugins.md says how to add one. Whatever else it promises, one that
// records must keep to this:
//
// - Events outlive their Writer and its thread.
// - A string is valid only during emit. If it is empty, its data may be null.
// - A task's events come back in order, even if it moved between threads. Times never decrease
//   within a task or a CPU, even if a thread was preempted in an event.
// - An event has aged out only if it is older than all that survives of its task or CPU, from the
//   same thread and CPU. Any other that is missing is lost.
// - emit may run on a fiber's stack, of 64 KiB in all.
//
// The checks that need every event back allow 512 bytes for each, in a budget split evenly among
// the CPUs. Those with many threads allow 64 KiB for each thread.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "runtime/base/function_ref.h"
#include "runtime/base/settings.h"
#include "runtime/base/task_id.h"
#include "tare/catalogue.h"
#include "tare/metrics.h"

namespace tare {

// `tare conform` checks each promise that a tracer makes. docs/conformance.md lists the checks.
struct TracerPromises {
  bool records = true;           // Events can be read back.
  bool bounded_memory = false;   // They never take more than the budget.
  bool keeps_newest = false;     // When it is full, a thread's oldest events make way for its next.
  bool shares_budget = false;    // Older events of idle threads and CPUs make way before those.
  bool counts_aged_out = false;  // read_back says how many events were overwritten.
  bool binary_strings = false;   // A string may hold NULs.
  bool clients = false;          // It is a ClientTracer.
  bool reads_while_running = false;  // read_back may be called while other threads emit.
  bool signal_safe = false;          // A signal handler may call emit_on_cpu, even during an emit.
  bool fork_safe = false;            // After fork, parent and child can both trace.
  bool thread_exit_safe = false;     // Destructors of thread-locals may attach and emit.
  bool survives_unloading = false;   // Events outlive the shared library that emitted them.
  bool survives_crash = false;       // It is a RecoveringTracer.
  std::uint64_t clock_resolution_ns = 1;
  bool long_strings = false;           // Strings of up to kLongStringBytes come back whole.
  bool batches = false;                // Its Writer is a BatchingWriter.
  bool keeps_blocked_threads = false;  // It is a ThreadKeepingTracer.
  bool saves_triggers = false;         // It is a TriggeredTracer.
};

struct NamedTracerPromise {
  std::string_view name;
  bool TracerPromises::* is_made;
};

inline constexpr std::array<NamedTracerPromise, 17> kTracerPromiseNames{{
    {"records", &TracerPromises::records},
    {"bounded_memory", &TracerPromises::bounded_memory},
    {"keeps_newest", &TracerPromises::keeps_newest},
    {"shares_budget", &TracerPromises::shares_budget},
    {"counts_aged_out", &TracerPromises::counts_aged_out},
    {"binary_strings", &TracerPromises::binary_strings},
    {"clients", &TracerPromises::clients},
    {"reads_while_running", &TracerPromises::reads_while_running},
    {"signal_safe", &TracerPromises::signal_safe},
    {"fork_safe", &TracerPromises::fork_safe},
    {"thread_exit_safe", &TracerPromises::thread_exit_safe},
    {"survives_unloading", &TracerPromises::survives_unloading},
    {"survives_crash", &TracerPromises::survives_crash},
    {"long_strings", &TracerPromises::long_strings},
    {"batches", &TracerPromises::batches},
    {"keeps_blocked_threads", &TracerPromises::keeps_blocked_threads},
    {"saves_triggers", &TracerPromises::saves_triggers},
}};

// An event's strings must come back whole if their total length is at most this. Longer ones may be
// cut, but to no less than this, and the record must then be marked as cut.
inline constexpr std::size_t kWholeStringBytes = 200;
inline constexpr std::size_t kLongStringBytes = 3900;

inline constexpr std::uint64_t kLeastBudgetBytes = std::uint64_t{64} << 10;
inline constexpr std::uint64_t kMostBudgetBytes = std::uint64_t{2} << 30;

struct TracerConfig {
  std::uint64_t budget_bytes = 0;  // For the events of all threads and CPUs together.
  Settings settings;               // Holds the tracer's own parameters.
  std::string crash_folder;        // If not empty, where a RecoveringTracer is to keep its trace.
  std::string trigger_folder;      // If not empty, where a TriggeredTracer is to save its files.
};

// A tracer that has a run-time switch declares it as the parameter `tracing`. While that is `off`,
// tare doesn't hold it to its promise to record.
inline bool is_switched_off(const Settings& settings) {
  return settings.has("tracing") && settings.text("tracing") == "off";
}

enum class TraceContext : std::uint8_t { kTask, kCpu };

// One event read back. Its views last until the visitor returns.
struct TraceRecord {
  const EventInfo* event = nullptr;    // One of events::kCatalogue.
  std::span<const FieldValue> fields;  // As widen() gives them.
  std::uint64_t utc_ns = 0;
  TraceContext context = TraceContext::kTask;
  std::uint32_t context_id = 0;  // The task, or the CPU.
  bool cut = false;              // One of its strings is only the start of what was emitted.
  std::string_view client;       // Empty unless it came from emit_for_client.
};

struct TraceTotals {
  std::uint64_t occupied_bytes = 0;  // What the readable events take, headers and padding included.
  std::uint64_t lost_events = 0;     // Refused when emitted.
  std::optional<std::uint64_t> aged_out_events;  // Recorded, then overwritten; if it is known.
};

using TraceVisitor = FunctionRef<void(const TraceRecord&)>;

// Belongs to one thread, which makes and destroys it. It need not be movable.
template <class W>
concept TraceWriter = requires(W writer, TaskId task, const events::Packet event) {
  // Timed. Later calls of emit are this task's. Called before the first emit.
  { writer.switch_task(task) } noexcept;
  // Timed, and templates over every event. Each records the event or counts it as lost: the first
  // for the current task, the second for whichever CPU the thread is on.
  { writer.emit(event) } noexcept;
  { writer.emit_on_cpu(event) } noexcept;
};

// Optional: a burst of events that may share one reading of the clock. What batch() returns has
// emit and emit_on_cpu, and the Writer is not used while it lives. An event may be recorded, with
// its time and its CPU, at any point of that life.
template <class W>
concept BatchingWriter = TraceWriter<W> && requires(W writer, const events::Packet event) {
  { writer.batch().emit(event) } noexcept;
  { writer.batch().emit_on_cpu(event) } noexcept;
};

// A process has one tracer at a time. Its constructor may throw UsageError.
template <class T>
concept Tracer = std::constructible_from<T, const TracerConfig&> &&
                 TraceWriter<typename T::Writer> && requires(T tracer, TraceVisitor visit) {
                   { T::kSummary } -> std::convertible_to<std::string_view>;
                   { T::kPromises } -> std::convertible_to<TracerPromises>;
                   // Reads the clock as emit does, so that tare can report its bare cost as
                   // clock_ns.
                   { T::read_clock() } noexcept -> std::same_as<std::uint64_t>;
                   // Called on each thread before it emits; may allocate.
                   { tracer.attach_thread() } -> std::same_as<typename T::Writer>;
                   // Visits what survives, in any order between contexts and oldest first within
                   // each. Called once no writer is emitting, perhaps several times, and gives the
                   // same each time.
                   { tracer.read_back(visit) } -> std::same_as<TraceTotals>;
                 };

// Optional, for `tare run --keep-traces`: writes what survives to a new file, in compact's dump
// format, whole or not at all. Called once no writer is emitting. Throws UsageError.
template <class T>
concept DumpingTracer =
    Tracer<T> && requires(T tracer, const std::string path) { tracer.write_dump(path); };

// Optional: events of the current task that also belong to a client, such as a mount or a tenant.
// add_client gives a name's ID, the same each time, and any thread may call it.
template <class T>
concept ClientTracer =
    Tracer<T> && requires(T tracer, typename T::Writer writer, std::string_view name,
                          std::uint32_t client, const events::Packet event) {
      { tracer.add_client(name) } -> std::same_as<std::uint32_t>;
      { writer.emit_for_client(client, event) } noexcept;
    };

// Optional: visits, as read_back does, what a tracer left in its crash_folder when its process was
// killed. It is called in another process, which has no tracer.
template <class T>
concept RecoveringTracer = Tracer<T> && requires(const std::string folder, TraceVisitor visit) {
  { T::read_after_crash(folder, visit) } -> std::same_as<TraceTotals>;
};

// A live thread that has emitted for a task. Its views last until the visitor returns.
struct TraceThread {
  std::string_view name;  // As pthread_setname_np gave it.
  // The names of the ScopeEntry events since its last switch_task that have had no ScopeReturn,
  // outermost first. Those beyond 32 may be left out.
  std::span<const std::string_view> open_scopes;
  const TraceRecord* last_event = nullptr;  // Its last for a task.
};

// Optional: visits every such thread, even if all of its events have aged out. Called once no
// writer is emitting.
template <class T>
concept ThreadKeepingTracer =
    Tracer<T> &&
    requires(T tracer, FunctionRef<void(const TraceThread&)> visit) { tracer.read_threads(visit); };

// Optional: trigger() has every thread's recent events saved to a file in the trigger_folder,
// whatever is emitted afterwards, or returns false. The folder has at most 100 files, and they are
// complete once the tracer is destroyed. read_saved visits one of them, as read_back does.
template <class T>
concept TriggeredTracer =
    Tracer<T> && requires(T tracer, const std::string path, TraceVisitor visit) {
      { tracer.trigger() } noexcept -> std::same_as<bool>;
      { T::read_saved(path, visit) } -> std::same_as<TraceTotals>;
    };

}  // namespace tare
