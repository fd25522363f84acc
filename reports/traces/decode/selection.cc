#include "reports/traces/decode/selection.h"

#include <algorithm>
#include <queue>
#include <unordered_map>

#include "reports/traces/decode/times.h"
#include "runtime/base/errors.h"
#include "runtime/base/integers.h"
#include "runtime/base/strings.h"
#include "tracers/compact/reader/message.h"

namespace tare::decode {
namespace {

std::vector<std::uint32_t> parse_ids(const std::string& flag,
                                     const std::vector<std::string>& lists) {
  std::vector<std::uint32_t> ids;
  for (const std::string& list : lists) {
    for (const std::string& id : split(list, ',')) {
      const auto parsed = parse_integer<std::uint32_t>(id);
      if (!parsed) {
        throw UsageError(flag + ": '" + list + "' is not a list of 32-bit IDs",
                         "write it like " + flag + " 3,17");
      }
      ids.push_back(*parsed);
    }
  }
  return ids;
}

std::uint64_t parse_time_flag(const std::string& flag, const std::string& text) {
  if (const std::optional<std::uint64_t> utc_ns = parse_utc(text)) return *utc_ns;
  throw UsageError(flag + ": '" + text + "' is not a time",
                   "write it like 2025-03-01T14:05:09.25Z");
}

compact::Level parse_level(const std::string& name) {
  const auto& names = compact::kLevelNames;
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw unknown_name("--level", "level", name, {names.begin(), names.end()});
  }
  return static_cast<compact::Level>(found - names.begin());
}

// Whether `tail` is all of `path`, or what follows one of its slashes.
bool is_path_tail(std::string_view tail, std::string_view path) {
  return path.ends_with(tail) &&
         (path.size() == tail.size() || path[path.size() - tail.size() - 1] == '/');
}

bool is_named_by(const compact::Source& source, const std::string& word) {
  return !word.empty() && (word == source.name || is_path_tail(word, source.file) ||
                           is_path_tail(word, source.file + ":" + std::to_string(source.line)));
}

bool is_of_client(const compact::Record& record, std::string_view name) {
  if (record.client == compact::kUnnumberedClient)
    name = name.substr(0, compact::kMaxClientNameBytes);
  return !name.empty() && name == record.client_name;
}

}  // namespace

Filters parse_filters(const Request& request) {
  Filters filters{.tasks = parse_ids("--task", request.tasks),
                  .cpus = parse_ids("--cpu", request.cpus),
                  .clients = request.clients,
                  .sources = request.sources,
                  .grep = request.grep.value_or("")};
  if (request.level) filters.level = parse_level(*request.level);
  if (request.since) filters.since_ns = parse_time_flag("--since", *request.since);
  if (request.until) filters.until_ns = parse_time_flag("--until", *request.until);
  if (filters.since_ns > filters.until_ns) throw UsageError("--since is later than --until");
  if (request.last) {
    filters.last_ns = parse_duration_ns(*request.last);
    if (!filters.last_ns) {
      throw UsageError("--last: '" + *request.last + "' is not a duration",
                       "write it like 250ms; the units are ns, us, ms, s, min, h and d");
    }
  }
  return filters;
}

Events::Events(std::span<const Trace> traces, compact::Order order, Filters filters)
    : traces_(traces),
      order_(order),
      filters_(std::move(filters)),
      absent_sources_(filters_.sources),
      absent_clients_(filters_.clients) {
  for (const Trace& trace : traces) add_trace(trace.reader);
  if (filters_.since_ns == 0 && !filters_.last_ns) return;

  // These filters must know the last events before they reach them.
  std::uint64_t newest_ns = 0;
  for (std::size_t trace = 0; trace < traces.size(); ++trace) {
    State& state = states_[trace];
    reader(trace).read(compact::Order::kByTime,
                       [&](const compact::Record& record) { survey(state, record); });
    newest_ns = std::max(newest_ns, state.newest_ns);
  }
  is_surveyed_ = true;
  if (!filters_.last_ns) return;
  filters_.since_ns =
      std::max(filters_.since_ns, newest_ns - std::min(newest_ns, *filters_.last_ns));
}

void Events::add_trace(const compact::Reader& reader) {
  State state{LiveThreads(reader.threads())};
  compact::Reader::Cursor cursor = reader.cursor();
  while (const compact::Record* record = cursor.next()) {
    state.complete_since_ns = record->utc_ns;
    if (!record->pinned) break;
  }
  state.complete_since_ns =
      std::max(state.complete_since_ns, reader.totals().complete_since_utc_ns);

  for (const compact::Source& source : reader.sources()) {
    const auto names_it = [&](const std::string& word) { return is_named_by(source, word); };
    std::erase_if(absent_sources_, names_it);
    const bool is_severe = source.level != compact::Level::kNone && source.level >= filters_.level;
    state.sources.push_back(
        (filters_.sources.empty() || std::ranges::any_of(filters_.sources, names_it)) &&
        (!filters_.level || is_severe));
  }
  std::erase_if(absent_clients_, [numbered = reader.clients()](const std::string& name) {
    return !name.empty() && std::ranges::find(numbered, name) != numbered.end();
  });
  states_.push_back(std::move(state));
}

void Events::survey(State& state, const compact::Record& record) const {
  state.newest_ns = std::max(state.newest_ns, record.utc_ns);
  state.threads.see(record);
  // A client that the trace gave no number is named only in its own events.
  if (record.client != compact::kUnnumberedClient) return;
  std::erase_if(absent_clients_,
                [&](const std::string& name) { return is_of_client(record, name); });
}

std::vector<std::string> Events::unmatched() const {
  Strings sentences;
  for (const std::string& word : absent_sources_) {
    sentences.push_back("--source: the trace has no source '" + word + "'");
  }
  for (const std::string& name : absent_clients_) {
    sentences.push_back("--client: the trace has no client '" + name + "'");
  }
  return sentences;
}

bool Events::passes_context(compact::Context context, std::uint32_t id) const {
  if (filters_.tasks.empty() && filters_.cpus.empty()) return true;
  const auto& ids = context == compact::Context::kTask ? filters_.tasks : filters_.cpus;
  return std::ranges::find(ids, id) != ids.end();
}

std::vector<compact::OpenScope> Events::scopes_around_window(std::size_t trace) const {
  std::vector<compact::OpenScope> scopes;
  // Only its name is known of such a scope.
  if (!filters_.clients.empty() || !filters_.sources.empty() || filters_.level) return scopes;
  for (const compact::ThreadInfo& thread : threads(trace).all()) {
    for (const compact::OpenScope& scope : thread.open_scopes) {
      if (scope.utc_ns < window(trace).start_ns && scope.utc_ns <= filters_.until_ns &&
          passes_context(compact::Context::kTask, scope.task) &&
          scope.name.find(filters_.grep) != std::string::npos) {
        scopes.push_back(scope);
      }
    }
  }
  return scopes;
}

// Filters one trace's records, for one for_each().
class Events::Pass {
 public:
  Pass(const Events& events, std::size_t trace)
      : events_(events), filters_(events.filters_), state_(events.states_[trace]), trace_(trace) {
    state_.counts = {};
  }

  void offer(const compact::Record& record, EventVisitor visit) {
    if (!events_.is_surveyed_) events_.survey(state_, record);
    const bool is_early = record.utc_ns < filters_.since_ns;
    if ((is_early && !is_pinned(record)) || !passes(record)) return;
    ++state_.counts.visited;
    state_.counts.sharing_time += record.shares_time;
    visit({record, trace_, is_early || record.pinned});
  }

 private:
  bool is_pinned(const compact::Record& record) {
    if (record.context != compact::Context::kTask) return false;
    const LiveThreads::LastEvent* last = state_.threads.last_event_of(record.context_id);
    const bool is_last = last != nullptr && last->utc_ns == record.utc_ns &&
                         ++ties_[record.context_id] == last->ties;
    return is_last || record.pinned || state_.threads.is_entry_of_open_scope(record);
  }

  bool passes(const compact::Record& record) {
    if (record.utc_ns > filters_.until_ns || !state_.sources[record.source->index]) return false;
    const auto owns = [&](const std::string& name) { return is_of_client(record, name); };
    if (!filters_.clients.empty() && std::ranges::none_of(filters_.clients, owns)) return false;
    if (!events_.passes_context(record.context, record.context_id)) return false;
    if (filters_.grep.empty()) return true;
    message_.clear();
    compact::append_message(message_, record);
    return message_.find(filters_.grep) != std::string::npos;
  }

  const Events& events_;
  const Filters& filters_;
  State& state_;
  std::size_t trace_;
  // By task, how many events have come that have the time of its last.
  std::unordered_map<std::uint32_t, std::uint64_t> ties_;
  std::string message_;
};

void Events::for_each(EventVisitor visit) const {
  if (order_ == compact::Order::kByTime) {
    merge_by_time(visit);
  } else {
    for (std::size_t trace = 0; trace < traces_.size(); ++trace) {
      Pass pass(*this, trace);
      reader(trace).read(order_, [&](const compact::Record& record) { pass.offer(record, visit); });
    }
  }
  is_surveyed_ = true;
}

void Events::merge_by_time(EventVisitor visit) const {
  struct Stream {
    Pass pass;
    compact::Reader::Cursor cursor;
    const compact::Record* record;
  };
  std::vector<Stream> streams;
  streams.reserve(traces_.size());
  using Head = std::pair<std::uint64_t, std::size_t>;  // A stream's next time, and its index.
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  for (std::size_t trace = 0; trace < traces_.size(); ++trace) {
    streams.push_back({Pass(*this, trace), reader(trace).cursor(), nullptr});
    Stream& stream = streams.back();
    stream.record = stream.cursor.next();
    if (stream.record != nullptr) heads.emplace(stream.record->utc_ns, trace);
  }
  while (!heads.empty()) {
    const std::size_t trace = heads.top().second;
    heads.pop();
    Stream& stream = streams[trace];
    do {
      stream.pass.offer(*stream.record, visit);
      stream.record = stream.cursor.next();
    } while (stream.record != nullptr &&
             (heads.empty() || Head(stream.record->utc_ns, trace) < heads.top()));
    if (stream.record != nullptr) heads.emplace(stream.record->utc_ns, trace);
  }
}

}  // namespace tare::decode
