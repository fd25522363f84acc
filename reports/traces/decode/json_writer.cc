// Appends each event straight to the output, because a Json value would allocate for every field.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "reports/traces/decode/field_text.h"
#include "reports/traces/decode/json_text.h"
#include "reports/traces/decode/times.h"
#include "reports/traces/decode/writers.h"
#include "runtime/base/strings.h"
#include "tracers/compact/reader/message.h"

namespace tare::decode {
namespace {

using compact::Type;

// Two traces may be of the same module and process ID, so "trace" is their position.
std::string trace_members(const Events& events, std::size_t trace) {
  const compact::TraceInfo& info = events.reader(trace).info();
  return fmt::format(R"("trace":{},"module":{},"pid":{})", trace, json_string(info.module),
                     info.pid);
}

std::string source_members(const compact::Source& source) {
  std::string members =
      fmt::format(R"("file":{},"line":{},"name":{})", json_string(source.file), source.line,
                  source.name.empty() ? "null" : json_string(source.name));
  if (source.level != compact::Level::kNone) {
    members += R"(,"level":)" + json_string(name_of(source.level));
  }
  return members;
}

std::string time_members(std::uint64_t utc_ns) {
  return fmt::format(R"("time":"{}","utc_ns":{})", UtcFormatter()(utc_ns), utc_ns);
}

// The events of one trace.
class JsonEvents {
 public:
  JsonEvents(const Events& events, std::size_t trace) : threads_(events.threads(trace)) {
    if (events.is_merged()) trace_members_ = ',' + trace_members(events, trace);
    for (const compact::Source& source : events.reader(trace).sources()) {
      SourceText& source_text = sources_.emplace_back();
      source_text.members = ',' + source_members(source) + R"(,"message":)";
      for (const std::string& name : field_names(source))
        source_text.keys.push_back(json_string(name));
    }
  }

  void append(std::string& out, const Event& event) {
    const compact::Record& record = event.record;
    const SourceText& source_text = sources_[record.source->index];
    out += R"({"time":")";
    out += utc_(record.utc_ns);
    out += R"(","utc_ns":)";
    append_decimal(out, record.utc_ns);
    if (record.shares_time) out += R"(,"shares_time":true)";
    if (event.pinned) out += R"(,"pinned":true)";
    out += trace_members_;
    out += record.context == compact::Context::kTask ? R"(,"task":)" : R"(,"cpu":)";
    append_decimal(out, record.context_id);
    if (const std::string_view name = thread_name_of(event); !name.empty()) {
      append_json_string(out.append(R"(,"thread_name":)"), name);
    }
    if (!record.client_name.empty()) {
      out += R"(,"client":)";
      append_json_string(out, record.client_name);
    }
    out += source_text.members;
    message_.clear();
    compact::append_message(message_, record);
    append_json_string(out, message_);
    append_fields(out, record, source_text.keys);
    out += '}';
  }

 private:
  // The JSON that all of a source's events share, escaped once.
  struct SourceText {
    std::string members;
    std::vector<std::string> keys;
  };

  // A task that is not a thread's own may move, so only its last thread is known.
  std::string_view thread_name_of(const Event& event) const {
    if (event.record.context != compact::Context::kTask) return {};
    const std::uint32_t task = event.record.context_id;
    const compact::ThreadInfo* holder = event.pinned ? threads_.holder_of(task) : nullptr;
    return holder != nullptr ? holder->name : threads_.name_of(task);
  }

  static void append_fields(std::string& out, const compact::Record& record,
                            const std::vector<std::string>& keys) {
    std::string cut;
    std::string raw;
    out += R"(,"fields":{)";
    for (std::size_t at = 0; at < keys.size(); ++at) {
      const compact::Value& value = record.values[at];
      const Type type = record.source->fields[at].type;
      if (at > 0) out += ',';
      out += keys[at];
      out += ':';
      if (!append_json_value(out, type, value)) {
        const auto letter = static_cast<char>(value.bits);
        raw += fmt::format(R"({}{}:")", raw.empty() ? "" : ",", keys[at]);
        append_hex(raw, type == Type::kChar ? std::string_view(&letter, 1) : value.bytes);
        raw += '"';
      }
      if (value.cut) cut += fmt::format("{}{}", cut.empty() ? "" : ",", keys[at]);
    }
    out += '}';
    if (!cut.empty()) out += fmt::format(R"(,"cut":[{}])", cut);
    if (!raw.empty()) out += fmt::format(R"(,"raw":{{{}}})", raw);
  }

  const LiveThreads& threads_;
  std::string trace_members_;
  std::vector<SourceText> sources_;
  UtcFormatter utc_;
  std::string message_;
};

// Appends each event between `before` and `after`, but for the first, which follows `first`.
void append_events(const Events& events, std::string_view first, std::string_view before,
                   std::string_view after, Output& output) {
  std::vector<JsonEvents> traces;
  traces.reserve(events.traces().size());
  for (std::size_t trace = 0; trace < events.traces().size(); ++trace) {
    traces.emplace_back(events, trace);
  }
  std::string& out = output.buffer();
  events.for_each([&](const Event& event) {
    out += std::exchange(first, before);
    traces[event.trace].append(out, event);
    out += after;
    output.flush_if_full();
  });
}

std::string info_members(const compact::TraceInfo& info) {
  std::string members = fmt::format(
      R"("module":{},"pid":{},"origin":"{}","frozen":{},"resolution_ns":{},)",
      json_string(info.module), info.pid, name_of(info.origin), info.frozen, info.resolution_ns);
  if (info.triggers.raised != 0) {
    members += fmt::format(R"("triggers":{{"raised":{},"kept":{},"left_out":{}}},)",
                           info.triggers.raised, info.triggers.kept, info.triggers.left_out);
  }
  return members;
}

// The sums over the traces from `first` to before `end`. Their damage is added to `damage`.
std::string totals_members(const Events& events, std::size_t first, std::size_t end,
                           Strings damage) {
  compact::Totals sum;
  Events::Counts counts;
  for (std::size_t trace = first; trace < end; ++trace) {
    const compact::Totals& totals = events.reader(trace).totals();
    sum.readable_events += totals.readable_events;
    sum.pinned_events += totals.pinned_events;
    sum.aged_out_events += totals.aged_out_events;
    sum.lost_events += totals.lost_events;
    sum.intact_pages += totals.intact_pages;
    sum.damaged_pages += totals.damaged_pages;
    sum.complete_since_utc_ns = std::max(sum.complete_since_utc_ns, totals.complete_since_utc_ns);
    damage.insert(damage.end(), totals.damage.begin(), totals.damage.end());
    counts.visited += events.counts(trace).visited;
    counts.sharing_time += events.counts(trace).sharing_time;
  }
  const auto unless_zero = [](std::string_view key, std::uint64_t count) {
    return count == 0 ? std::string() : fmt::format(R"("{}":{},)", key, count);
  };
  const std::uint64_t since_ns = sum.complete_since_utc_ns;
  return fmt::format(
      R"("totals":{{"readable_events":{},"aged_out_events":{},"lost_events":{},)"
      R"("written_events":{},{}{}"complete_since":{},"intact_pages":{},"damaged_pages":{}}},)"
      R"("damage":{})",
      sum.readable_events, sum.aged_out_events, sum.lost_events, counts.visited,
      unless_zero("pinned_events", sum.pinned_events),
      unless_zero("shared_time_events", counts.sharing_time),
      since_ns == 0 ? "null" : json_string(UtcFormatter()(since_ns)), sum.intact_pages,
      sum.damaged_pages, json_strings(damage));
}

std::string thread_json(const Events& events, std::size_t trace,
                        const compact::ThreadInfo& thread) {
  Strings scopes;
  for (const compact::OpenScope& scope : thread.open_scopes) {
    scopes.push_back(fmt::format(R"({{"name":{},"task":{},{}}})", json_string(scope.name),
                                 scope.task, time_members(scope.utc_ns)));
  }
  std::string last_event = "null";
  if (const LiveThreads::LastEvent* last = events.threads(trace).last_event_of(thread.task)) {
    last_event = fmt::format(R"({{{},{},"message":{}}})", time_members(last->utc_ns),
                             source_members(*last->source), json_string(last->message()));
  }
  return fmt::format(R"({{{}"id":{},"name":{},"task":{},"open_scopes":[{}],"last_event":{}}})",
                     events.is_merged() ? trace_members(events, trace) + ',' : "", thread.id,
                     json_string(thread.name), thread.task, join(scopes, ","), last_event);
}

}  // namespace

std::string live_threads_json(const Events& events) {
  Strings threads;
  for (std::size_t trace = 0; trace < events.traces().size(); ++trace) {
    for (const compact::ThreadInfo& thread : events.threads(trace).all()) {
      if (thread.live) threads.push_back(thread_json(events, trace, thread));
    }
  }
  return '[' + join(threads, ",\n") + ']';
}

Strings write_json_lines(const Events& events, Output& output) {
  append_events(events, "", "", "\n", output);
  return {};
}

void write_json_document(const Events& events, const Inputs& inputs,
                         const std::optional<std::string>& written, Output& output) {
  std::string& out = output.buffer();
  out += R"({"format":"tare-decode","version":1,)";
  if (!events.is_merged()) out += info_members(events.reader(0).info());
  if (written) {
    out += fmt::format(R"("out":{},)", json_string(*written));
  } else {
    out += R"("events":[)";
    append_events(events, "\n", ",\n", "", output);
    out += "\n],";
  }
  const std::size_t count = events.traces().size();
  if (events.is_merged()) {
    Strings traces;
    for (std::size_t trace = 0; trace < count; ++trace) {
      traces.push_back(fmt::format(
          R"({{"path":{},{}{}}})", json_string(events.traces()[trace].path),
          info_members(events.reader(trace).info()), totals_members(events, trace, trace + 1, {})));
    }
    out += fmt::format(R"("traces":[{}],)", join(traces, ",\n"));
  }
  out += fmt::format(R"("live_threads":{},{}}})", live_threads_json(events),
                     totals_members(events, 0, count, inputs.damage));
  out += '\n';
}

}  // namespace tare::decode
