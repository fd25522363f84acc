#include "reports/traces/decode/scopes.h"

#include <algorithm>
#include <limits>

#include "reports/traces/decode/names.h"
#include "tracers/compact/reader/message.h"
#include "tracers/compact/reader/trace_file.h"
#include "tracers/compact/site.h"

namespace tare::decode {
namespace {

struct ScopeRow {
  std::int64_t time_ns;
  std::uint32_t name;
  std::uint32_t is_return;
};

std::int64_t row_time(std::uint64_t utc_ns) {
  return static_cast<std::int64_t>(
      std::min<std::uint64_t>(utc_ns, std::numeric_limits<std::int64_t>::max()));
}

// Holds one task's rows until its last event, because only then is it known which missing entries
// must be written before them. Full blocks go to a temporary file, which bounds the memory.
class RowSpool {
 public:
  void add(const ScopeRow& row) {
    block_.push_back(row);
    if (block_.size() < kBlockRows) return;
    if (!file_) file_ = compact::TraceFile::temporary("the calls");
    file_->append(block_.data(), kBlockBytes);
    block_.clear();
  }

  void drain(FunctionRef<void(const ScopeRow&)> visit) {
    if (file_) {
      std::vector<ScopeRow> earlier(kBlockRows);
      for (std::uint64_t at = 0, size = file_->size(); at < size; at += kBlockBytes) {
        file_->read(at, earlier.data(), kBlockBytes);
        for (const ScopeRow& row : earlier) visit(row);
      }
      file_.reset();
    }
    for (const ScopeRow& row : block_) visit(row);
    block_.clear();
  }

 private:
  static constexpr std::size_t kBlockRows = 16'384;
  static constexpr std::size_t kBlockBytes = kBlockRows * sizeof(ScopeRow);

  std::vector<ScopeRow> block_;
  std::optional<compact::TraceFile> file_;
};

// Applies the rules in scopes.h to events that come grouped by task.
class ScopeBalancer {
 public:
  ScopeBalancer(CallSink& sink, ScopeTotals& totals, std::uint64_t start_ns)
      : sink_(sink), totals_(totals), start_ns_(row_time(start_ns)) {}

  void add(const compact::Record& record, Action action) {
    const std::int64_t time_ns = row_time(record.utc_ns);
    if (task_ != record.context_id) {
      finish_task();
      task_ = record.context_id;
    }
    const std::uint32_t name = name_id(record);
    if (action == Action::kEntry) {
      stack_.push_back(name);
      ++open_[name];
      spool_.add({time_ns, name, 0});
    } else if (open_[name] != 0) {
      for (; stack_.back() != name; ++totals_.added_returns) spool_.add({time_ns, pop(), 1});
      spool_.add({time_ns, pop(), 1});
    } else if (stack_.empty()) {
      missing_entries_.push_back(name);
      spool_.add({time_ns, name, 1});
    } else {
      ++totals_.dropped_returns;
    }
  }

  void finish_task() {
    if (!task_) return;
    const auto deliver = [&](const ScopeRow& row) {
      ++totals_.rows;
      sink_.add(
          {row.is_return != 0 ? Action::kReturn : Action::kEntry, names_[row.name], row.time_ns});
    };
    sink_.begin_thread({threads_++, task_});
    totals_.added_entries += missing_entries_.size();
    for (; !missing_entries_.empty(); missing_entries_.pop_back())
      deliver({start_ns_, missing_entries_.back(), 0});
    spool_.drain(deliver);
    sink_.end_thread();
    while (!stack_.empty()) pop();
  }

 private:
  std::uint32_t name_id(const compact::Record& record) {
    text_.clear();
    compact::append_message(text_, record);
    for (std::size_t at = 0; (at = text_.find(',', at)) != std::string::npos;) {
      text_.replace(at, 1, "\\x2c");
    }
    const std::uint32_t id = names_.id_of(text_.empty() ? std::string_view("(unnamed)") : text_);
    open_.resize(names_.size());
    return id;
  }

  std::uint32_t pop() {
    const std::uint32_t name = stack_.back();
    stack_.pop_back();
    --open_[name];
    return name;
  }

  CallSink& sink_;
  ScopeTotals& totals_;
  const std::int64_t start_ns_;
  Names names_;
  std::string text_;
  std::uint64_t threads_ = 0;

  std::optional<std::uint32_t> task_;
  std::vector<std::uint32_t> stack_;
  std::vector<std::uint64_t> open_;  // How often each name is on the stack.
  // Names that returned with no entry, innermost first.
  std::vector<std::uint32_t> missing_entries_;
  RowSpool spool_;
};

}  // namespace

std::optional<Action> scope_action(const compact::Source& source) {
  if (source.name == compact::kScopeEntryName) return Action::kEntry;
  if (source.name == compact::kScopeReturnName) return Action::kReturn;
  return std::nullopt;
}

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

ScopeTotals read_scopes(const Events& events, CallSink& sink) {
  std::vector<std::optional<Action>> actions;
  for (const compact::Source& source : events.reader().sources()) {
    actions.push_back(scope_action(source));
  }
  const std::uint64_t since_ns = events.complete_since_ns();
  ScopeTotals totals;
  ScopeBalancer balancer(sink, totals, since_ns);
  events.for_each(compact::Order::kByTask, [&](const compact::Record& record) {
    const std::optional<Action> action = actions[record.source->index];
    if (!action || record.context != compact::Context::kTask) return;
    if (record.utc_ns < since_ns) {
      ++totals.early_events;
    } else {
      balancer.add(record, *action);
    }
  });
  balancer.finish_task();
  return totals;
}

}  // namespace tare::decode
