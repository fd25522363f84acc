#include "reports/traces/decode/selection.h"

#include <algorithm>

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

Events::Events(const compact::Reader& reader, compact::Order order, Filters filters)
    : reader_(reader), order_(order), filters_(std::move(filters)) {
  choose_sources();
  check_clients();
  if (!filters_.last_ns) return;
  std::uint64_t newest_ns = 0;
  reader_.read(compact::Order::kByTime, [&](const compact::Record& record) {
    newest_ns = std::max(newest_ns, record.utc_ns);
  });
  filters_.since_ns =
      std::max(filters_.since_ns, newest_ns - std::min(newest_ns, *filters_.last_ns));
}

void Events::choose_sources() {
  sources_.assign(reader_.sources().size(), filters_.sources.empty());
  for (const std::string& word : filters_.sources) {
    bool found = false;
    for (const compact::Source& source : reader_.sources()) {
      if (is_named_by(source, word)) sources_[source.index] = found = true;
    }
    if (!found) unmatched_.push_back("--source: the trace has no source '" + word + "'");
  }
}

void Events::check_clients() {
  std::vector<std::string> absent = filters_.clients;
  const std::span<const std::string> numbered = reader_.clients();
  std::erase_if(absent, [&](const std::string& name) {
    return !name.empty() && std::ranges::find(numbered, name) != numbered.end();
  });
  if (absent.empty()) return;
  // A client that the trace gave no number is named only in its own events.
  reader_.read(compact::Order::kByTime, [&](const compact::Record& record) {
    std::erase_if(absent, [&](const std::string& name) { return is_of_client(record, name); });
  });
  for (const std::string& name : absent) {
    unmatched_.push_back("--client: the trace has no client '" + name + "'");
  }
}

bool Events::passes(const compact::Record& record, std::string& scratch) const {
  if (record.utc_ns < filters_.since_ns || record.utc_ns > filters_.until_ns) return false;
  if (!sources_[record.source->index]) return false;
  const auto owns = [&](const std::string& name) { return is_of_client(record, name); };
  if (!filters_.clients.empty() && std::ranges::none_of(filters_.clients, owns)) return false;
  if (!filters_.tasks.empty() || !filters_.cpus.empty()) {
    const bool of_task = record.context == compact::Context::kTask;
    if (std::ranges::count(of_task ? filters_.tasks : filters_.cpus, record.context_id) == 0)
      return false;
  }
  if (filters_.grep.empty()) return true;
  scratch.clear();
  compact::append_message(scratch, record);
  return scratch.find(filters_.grep) != std::string::npos;
}

std::uint64_t Events::complete_since_ns() const {
  struct Oldest {  // Thrown to stop reading at the first event.
    std::uint64_t utc_ns;
  };
  const std::uint64_t since_ns =
      std::max(filters_.since_ns, reader_.totals().complete_since_utc_ns);
  try {
    reader_.read(compact::Order::kByTime,
                 [](const compact::Record& record) { throw Oldest{record.utc_ns}; });
  } catch (const Oldest& oldest) {
    return std::max(since_ns, oldest.utc_ns);
  }
  return since_ns;
}

void Events::for_each(compact::Order order, compact::RecordVisitor visit) const {
  std::string scratch;
  visited_ = 0;
  reader_.read(order, [&](const compact::Record& record) {
    if (!passes(record, scratch)) return;
    ++visited_;
    visit(record);
  });
}

}  // namespace tare::decode
