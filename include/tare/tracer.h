// The tracer contract. docs/plugins.md says how to add one.
#pragma once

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

struct TracerPromises {
  bool records = true;          // Events can be read back.
  bool bounded_memory = false;  // They never take more than the budget.
  bool signal_safe = false;     // A signal handler may call emit_on_cpu, even during an emit.
  bool fork_safe = false;       // After fork, parent and child can both trace.
  bool survives_crash = false;  // The trace can be read after SIGKILL.
  std::uint64_t clock_resolution_ns = 1;
};

inline constexpr std::uint64_t kLeastBudgetBytes = std::uint64_t{64} << 10;
inline constexpr std::uint64_t kMostBudgetBytes = std::uint64_t{2} << 30;

struct TracerConfig {
  std::uint64_t budget_bytes = 0;  // For the events of all threads and CPUs together.
  Settings settings;               // Holds the tracer's own parameters.
};

// A tracer that has a run-time switch declares it as the parameter `tracing`. While that is `off`,
// tare doesn't hold it to its promise to record.
inline bool is_switched_off(const Settings& settings) {
  return settings.has("tracing") && settings.text("tracing") == "off";
}

enum class TraceContext : std::uint8_t { kTask, kCpu };

// One event read back. Its views last until the visitor returns.
struct TraceRecord {
  const EventInfo* event = nullptr;
  std::span<const FieldValue> fields;
  std::uint64_t utc_ns = 0;
  TraceContext context = TraceContext::kTask;
  std::uint32_t context_id = 0;  // The task, or the CPU.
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

}  // namespace tare
