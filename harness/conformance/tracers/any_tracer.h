// A tracer with its type erased, so that the checks are compiled once. plugin.h makes one.
#pragma once

#include <memory>
#include <string>

#include "harness/conformance/suite.h"
#include "tare/tracer.h"

namespace tare::conformance::tracers {

class AnyWriter {
 public:
  virtual ~AnyWriter() = default;

  virtual void switch_task(TaskId task) noexcept = 0;
  // Any event of the catalogue but library_called, with a value for each of its fields.
  virtual void emit(TraceContext context, const EventInfo& event,
                    const FieldValue* fields) noexcept = 0;
  // Only if TracerPlugin::has_clients.
  virtual void emit_for_client(std::uint32_t client, const events::String& event) noexcept = 0;
  // Only if it batches. Calls `body` with a writer whose events are of one batch.
  virtual void in_batch(FunctionRef<void(AnyWriter&)> body) = 0;
  // The tracer's own Writer.
  virtual void* address() noexcept = 0;
};

class AnyTracer {
 public:
  virtual ~AnyTracer() = default;

  virtual std::unique_ptr<AnyWriter> attach_thread() = 0;
  virtual TraceTotals read_back(TraceVisitor visit) = 0;
  // Only if TracerPlugin::has_clients.
  virtual std::uint32_t add_client(std::string_view name) = 0;
  // Each only if the tracer makes its promise.
  virtual void read_threads(FunctionRef<void(const TraceThread&)> visit) = 0;
  virtual bool trigger() = 0;
};

struct TracerPlugin : Plugin {
  // With the tracer's parameters at their defaults.
  std::unique_ptr<AnyTracer> (*start)(std::uint64_t budget_bytes, const std::string& crash_folder);
  std::unique_ptr<AnyTracer> (*start_with)(const TracerConfig& config);
  std::uint64_t (*read_clock)();
  TraceTotals (*read_after_crash)(const std::string& folder, TraceVisitor visit);  // Or null.
  TraceTotals (*read_saved)(const std::string& path, TraceVisitor visit);          // Or null.
  bool has_clients;
  bool has_batches;
  bool has_threads;
  TracerPromises declared;
  const char* type_name;  // As typeid gives it.
};

extern const Suite kSuite;

}  // namespace tare::conformance::tracers
