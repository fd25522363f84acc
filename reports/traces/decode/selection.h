// The events that the user asked for, in the order asked for.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reports/traces/decode/decode.h"
#include "reports/traces/decode/inputs.h"
#include "reports/traces/decode/live_threads.h"

namespace tare::decode {

// An event must pass every filter, and passes a list by matching any item. Tasks and CPUs count as
// one list, since an event belongs to one or the other.
struct Filters {
  std::vector<std::uint32_t> tasks, cpus;
  std::vector<std::string> clients, sources;
  std::string grep;
  std::optional<compact::Level> level;  // The least. An event with no level doesn't pass.
  std::uint64_t since_ns = 0;
  std::uint64_t until_ns = ~std::uint64_t{0};
  std::optional<std::uint64_t> last_ns;
};

// Throws UsageError.
Filters parse_filters(const Request& request);

struct Event {
  const compact::Record& record;
  std::size_t trace;  // In Events::traces().
  // It is a live thread's last event, or the entry of an open scope, and is here only for that
  // reason: its page has aged out, or it is older than --since or --last.
  bool pinned;
};
using EventVisitor = FunctionRef<void(const Event&)>;

// The time in which one trace's selection has no gaps.
struct Window {
  // The latest of the trace's first event, the last event that aged out, and --since.
  std::uint64_t start_ns = 0;
  // The earlier of the trace's last event and --until, but never before the start.
  std::uint64_t end_ns = 0;
};

// Some facts take a whole reading of the traces: each window's end, the threads' last events, and
// which clients are unmatched. They are known after the first for_each().
class Events {
 public:
  Events(std::span<const Trace> traces, compact::Order order, Filters filters);

  std::span<const Trace> traces() const noexcept { return traces_; }
  const compact::Reader& reader(std::size_t trace) const { return traces_[trace].reader; }
  // Whether events must say which trace they are from.
  bool is_merged() const noexcept { return traces_.size() > 1; }
  Window window(std::size_t trace) const {
    const State& state = states_[trace];
    const std::uint64_t start_ns = std::max(state.complete_since_ns, filters_.since_ns);
    // A process that hangs has no events to show how long it has hung.
    const std::uint64_t end_ns =
        std::max(state.newest_ns, reader(trace).info().recording_until_utc_ns);
    return {start_ns, std::max(start_ns, std::min(end_ns, filters_.until_ns))};
  }
  const LiveThreads& threads(std::size_t trace) const { return states_[trace].threads; }

  // By time, the traces are merged, and the earlier trace goes first in a tie. In any other order,
  // one trace follows another.
  void for_each(EventVisitor visit) const;
  // The scopes that pass the filters and are open for the whole window. Those of one task come
  // outermost first.
  std::vector<compact::OpenScope> scopes_around_window(std::size_t trace) const;

  struct Counts {
    std::uint64_t visited = 0;
    std::uint64_t sharing_time = 0;
  };
  // Of the last for_each().
  const Counts& counts(std::size_t trace) const { return states_[trace].counts; }
  // A sentence for each client or source that was asked for and is in no trace.
  std::vector<std::string> unmatched() const;

 private:
  struct State {
    LiveThreads threads;
    std::uint64_t complete_since_ns = 0;
    std::uint64_t newest_ns = 0;
    std::vector<bool> sources;  // Whether each is wanted, by index.
    Counts counts;
  };
  class Pass;

  void add_trace(const compact::Reader& reader);
  void survey(State& state, const compact::Record& record) const;
  void merge_by_time(EventVisitor visit) const;
  bool passes_context(compact::Context context, std::uint32_t id) const;

  std::span<const Trace> traces_;
  compact::Order order_;
  Filters filters_;
  std::vector<std::string> absent_sources_;
  mutable std::vector<std::string> absent_clients_;
  mutable std::vector<State> states_;
  mutable bool is_surveyed_ = false;
};

}  // namespace tare::decode
