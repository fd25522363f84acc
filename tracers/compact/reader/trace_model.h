// The contents of a trace, as a Reader gives them. Every string is raw bytes from the traced
// program, so escape it for wherever it goes.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tracers/compact/format.h"
#include "tracers/compact/reader/message_plan.h"

namespace tare::compact {

struct Field {
  Type type = Type::kU8;
  std::string name;  // Empty unless the site gave one, or has a printf format.
};

struct Source {
  std::uint32_t index = 0;  // In Reader::sources().
  std::string file;
  std::uint32_t line = 0;
  std::string format;  // In fmt's syntax, or in printf's for an event from C.
  std::string name;    // Empty unless the site gave one, as those of the catalogue's events do.
  Level level = Level::kNone;
  std::vector<Field> fields;
  MessagePlan plan;  // For append_message().
};

struct Value {
  // An unsigned integer, bool, char, pointer or client ID; a signed integer, sign-extended; or the
  // bits of a double, which a float is widened to.
  std::uint64_t bits = 0;
  std::string_view bytes;  // A string, a byte span, or a client's name.
  bool cut = false;        // Only its start was stored.
  bool null = false;       // It was a null char*.

  std::int64_t as_signed() const noexcept { return static_cast<std::int64_t>(bits); }
  double as_double() const noexcept { return std::bit_cast<double>(bits); }
};

// One event. Its views last until the visitor returns.
struct Record {
  const Source* source = nullptr;
  std::span<const Value> values;  // One for each of source->fields.
  std::uint64_t utc_ns = 0;
  Context context = Context::kTask;
  std::uint32_t context_id = 0;  // The task, or the CPU.
  // The ID in the event's first client field; 0 if it has none. Many clients may share the ID
  // kUnnumberedClient.
  std::uint16_t client = 0;
  std::string_view client_name;
  // Its page has aged out, and it was kept as a live thread's last event or as the entry of a scope
  // that is still open. So events that came after it may be missing.
  bool pinned = false;
  bool shares_time = false;  // It is part of a batch, and has the time of the event before it.
};

struct OpenScope {
  std::string name;  // As append_message() gives it.
  std::uint32_t task = 0;
  std::uint64_t utc_ns = 0;  // When it was entered.
};

// A thread that has written to the trace. One that has exited is forgotten when another takes its
// place.
struct ThreadInfo {
  std::uint32_t id = 0;
  std::string name;
  bool live = false;       // Whether it had not exited when the trace ended.
  std::uint32_t task = 0;  // The task of its last event.
  // If it is live: the open scopes of its own task and then those of `task`, outermost first.
  std::vector<OpenScope> open_scopes;
};

enum class Origin : std::uint8_t {
  kDump,
  kRunning,  // A live module, or its flight file.
  kClosed,   // A flight file whose module was destroyed.
  kCrashed,  // A flight file whose process ended without closing it.
  kCore,     // A module's memory, from a core dump.
};

struct TraceInfo {
  std::string module;
  std::uint32_t pid = 0;
  std::uint32_t version = 0;
  Layout layout = Layout::kPacked;
  std::uint64_t resolution_ns = 0;
  Origin origin = Origin::kDump;
  bool frozen = false;
  TriggerCounts triggers{};
  // The module is known to have been recording until then, events or not; 0 if that is unknown.
  std::uint64_t recording_until_utc_ns = 0;
};

// If the trace is intact and no writer was running, events emitted = readable + aged out + lost.
struct Totals {
  std::uint64_t readable_events = 0;
  std::uint64_t pinned_events = 0;  // These are among the readable.
  std::uint64_t aged_out_events = 0;
  std::uint64_t lost_events = 0;  // Events that could not be recorded when they were emitted.
  // The space that readable events take: whole pages, but only the used part of each lane's newest.
  std::uint64_t occupied_bytes = 0;
  std::uint64_t complete_since_utc_ns = 0;  // No later event has aged out; 0 if none has.
  std::uint64_t intact_pages = 0;
  std::uint64_t damaged_pages = 0;  // Includes pages missing from a truncated file.
  // What is wrong and where, a sentence each, for the user; empty if the trace is intact.
  std::vector<std::string> damage;
};

}  // namespace tare::compact
