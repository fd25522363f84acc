#include "reports/traces/decode/scopes.h"

#include <algorithm>
#include <limits>

#include "reports/traces/decode/notices.h"
#include "reports/traces/decode/scope_names.h"

namespace tare::decode {
namespace {

std::int64_t row_time(std::uint64_t utc_ns) {
  return static_cast<std::int64_t>(
      std::min<std::uint64_t>(utc_ns, std::numeric_limits<std::int64_t>::max()));
}

RowSpool::Key task_key(std::size_t trace, std::uint32_t task) { return trace << 32 | task; }

std::string row_name(const std::string& name) { return name.empty() ? "(unnamed)" : name; }

}  // namespace

// Applies the rules in scopes.h to the rows of one task at a time.
class ScopeCalls::Balancer {
 public:
  Balancer(const RowSpool& spool, std::size_t names) : spool_(spool), open_(names) {}

  // Calls visit(action, name, time_ns) for each row, and returns how many calls it left open.
  std::size_t run(RowSpool::Key key, ScopeTotals& totals, const auto& visit) {
    missing_entries_.clear();
    spool_.read(key, [&](std::span<const ScopeRow> rows) {
      for (const ScopeRow& row : rows) add(row, totals, visit);
    });
    const std::size_t left_open = stack_.size();
    while (!stack_.empty()) pop();
    return left_open;
  }

  // The names that returned with no entry in the last run, innermost first.
  const std::vector<std::uint32_t>& missing_entries() const noexcept { return missing_entries_; }

 private:
  void add(const ScopeRow& row, ScopeTotals& totals, const auto& visit) {
    if (row.is_return == 0) {
      stack_.push_back(row.name);
      ++open_[row.name];
      visit(Action::kEntry, row.name, row.time_ns);
    } else if (open_[row.name] != 0) {
      for (; stack_.back() != row.name; ++totals.added_returns) {
        visit(Action::kReturn, pop(), row.time_ns);
      }
      visit(Action::kReturn, pop(), row.time_ns);
    } else if (stack_.empty()) {
      missing_entries_.push_back(row.name);
      visit(Action::kReturn, row.name, row.time_ns);
    } else {
      ++totals.dropped_returns;
    }
  }

  std::uint32_t pop() {
    const std::uint32_t name = stack_.back();
    stack_.pop_back();
    --open_[name];
    return name;
  }

  const RowSpool& spool_;
  std::vector<std::uint32_t> stack_;
  std::vector<std::uint64_t> open_;  // How often each name is on the stack.
  std::vector<std::uint32_t> missing_entries_;
};

std::vector<std::string> ScopeTotals::notices() const {
  std::vector<std::string> all;
  add_count_notice(early_events, "scope event(s) left out, as newer events have aged out", all);
  add_count_notice(added_entries, "call(s) began before the trace, and are timed from its start",
                   all);
  add_count_notice(added_returns, "call(s) have no return, and end with their caller", all);
  add_count_notice(dropped_returns, "return(s) left out, as they match no open call", all);
  if (rows == 0)
    all.emplace_back("no scopes were found: they come from TARE_SCOPE and Task::scope");
  return all;
}

ScopeCalls::ScopeCalls(const Events& events) : events_(events) {
  Names names;
  std::vector<ScopeNames> scopes;
  for (std::size_t trace = 0; trace < events.traces().size(); ++trace) {
    scopes.emplace_back(events.reader(trace), names);
    for (const compact::OpenScope& scope : events.scopes_around_window(trace)) {
      tasks_[task_key(trace, scope.task)].push_back(names.id_of(scope.name));
    }
  }
  events.for_each([&](const Event& event) {
    const compact::Record& record = event.record;
    const std::optional<Action> action = scopes[event.trace].action_of(record);
    if (!action || record.context != compact::Context::kTask) return;
    if (record.utc_ns < events.window(event.trace).start_ns) {
      early_events_ += !event.pinned;
      return;
    }
    spool_.add(
        task_key(event.trace, record.context_id),
        {row_time(record.utc_ns), scopes[event.trace].id_of(record), action == Action::kReturn});
  });
  for (const RowSpool::Key key : spool_.keys()) tasks_.try_emplace(key);
  for (std::uint32_t id = 0; id < names.size(); ++id) names_.push_back(row_name(names[id]));
}

ScopeTotals ScopeCalls::send(CallSink& sink) const {
  ScopeTotals totals{.early_events = early_events_};
  const auto deliver = [&](Action action, std::uint32_t name, std::int64_t time_ns) {
    ++totals.rows;
    sink.add({.action = action, .name = names_[name], .time_ns = time_ns, .name_id = name});
  };
  Balancer balancer(spool_, names_.size());
  std::uint64_t number = 0;
  for (const auto& [key, always_open] : tasks_) {
    const std::size_t trace = key >> 32;
    const auto task = static_cast<std::uint32_t>(key);
    const Window window = events_.window(trace);
    const LiveThreads& threads = events_.threads(trace);
    sink.begin_thread({.number = number++,
                       .task = task,
                       .name = threads.name_of(task),
                       .trace = events_.is_merged() ? &events_.reader(trace).info() : nullptr});

    // Only a task's last row tells which entries are missing before its first.
    ScopeTotals ignored;
    balancer.run(key, ignored, [](Action, std::uint32_t, std::int64_t) {});
    std::vector<std::uint32_t> earlier = always_open;
    earlier.insert(earlier.end(), balancer.missing_entries().rbegin(),
                   balancer.missing_entries().rend());
    totals.added_entries += earlier.size();
    for (const std::uint32_t name : earlier) {
      deliver(Action::kEntry, name, row_time(window.start_ns));
    }
    const std::size_t open = always_open.size() + balancer.run(key, totals, deliver);
    if (open != 0 && threads.live_tasks().contains(task)) {
      ++totals.rows;
      sink.add({.action = Action::kExit,
                .name = "(end of the trace)",
                .time_ns = row_time(window.end_ns),
                .ends_trace = true});
    }
    sink.end_thread();
  }
  return totals;
}

}  // namespace tare::decode
