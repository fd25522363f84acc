// For checks of values: one thread emits chosen events, and they are compared with what comes back.
#pragma once

#include <optional>
#include <vector>

#include "harness/conformance/tracers/any_tracer.h"

namespace tare::conformance::tracers {

// A copy of an event.
struct Entry {
  using Value = std::variant<std::uint64_t, std::int64_t, double, std::string>;

  explicit Entry(const TraceRecord& record);

  const EventInfo* event;
  std::vector<Value> fields;
  std::uint64_t utc_ns;
  TraceContext context;
  std::uint32_t context_id;
  bool cut;
  std::string client;
};

std::string context_name(TraceContext context, std::uint32_t id);
// Safe to print, and shortened if it is long.
std::string quoted(std::string_view text);
// Fails unless the record's event is in the catalogue, and its fields are of the right types.
void require_well_formed(const TraceRecord& record);
// For a check that needs a part of the contract which is optional. If the tracer lacks it, this
// fails where the tracer has promised it, and skips otherwise.
void need_interface(bool has_it, bool promised, std::string_view lack);
// Fails unless the two are the same, apart from their times.
void require_same(const Entry& emitted, const Entry& read, std::size_t position);

class Script {
 public:
  static constexpr TaskId kTask = 7;

  // Starts a tracer with room to spare, and keeps this thread on one CPU.
  explicit Script(const TracerPlugin& plugin);

  AnyTracer& tracer() { return *tracer_; }
  AnyWriter& writer() { return *writer_; }

  // emit emits and expects the event, and expect only expects it. Both do so once for the task and
  // once for the CPU.
  void emit(const EventInfo& event, std::span<const FieldValue> fields);
  void expect(const EventInfo& event, std::span<const FieldValue> fields);

  template <Event E>
  void emit(const E& event) {
    event.apply([this](auto... fields) {
      this->emit(E::kInfo, std::array<FieldValue, sizeof...(fields)>{widen(fields)...});
    });
  }

  // May change what is expected of an event, given what came back, which has the same fields.
  using Tolerance = FunctionRef<void(Entry& emitted, const Entry& read)>;
  // Fails unless every expected event comes back, and nothing else. Returns the task's events, and
  // then the CPU's.
  std::vector<Entry> require_all(std::optional<Tolerance> allow = {});

  // Of the last read.
  const TraceTotals& totals() const { return totals_; }

 private:
  std::unique_ptr<AnyTracer> tracer_;
  std::uint32_t cpu_;
  std::unique_ptr<AnyWriter> writer_;
  std::array<std::vector<Entry>, 2> expected_;  // By context.
  TraceTotals totals_;
};

}  // namespace tare::conformance::tracers
