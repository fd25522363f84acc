// Writes a timeline for Perfetto. It reads the events three times: to choose the tasks that get
// tracks of their own, for the dry run that timeline.h describes, and to write.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "reports/traces/decode/field_text.h"
#include "reports/traces/decode/json_text.h"
#include "reports/traces/decode/probe_tracks.h"
#include "reports/traces/decode/scopes.h"
#include "reports/traces/decode/times.h"
#include "reports/traces/decode/writers.h"
#include "tracers/compact/reader/message.h"

namespace tare::decode {
namespace {

// A track for each of 100,000 tasks would be of no use. The busiest get their own, and the rest
// borrow a shared one for as long as they are in a scope.
constexpr std::size_t kOwnTracks = 200;
constexpr std::uint64_t kSharedTracks = 50;
constexpr std::uint64_t kFirstSharedPosition = std::uint64_t{1} << 32;

struct EventSummary {
  std::uint64_t first_ns = 0;
  std::size_t tasks = 0;
  std::unordered_set<std::uint32_t> busiest;
  bool has_probes = false;
};

EventSummary summarise_events(const Events& events) {
  EventSummary summary;
  std::unordered_map<std::uint32_t, std::uint64_t> counts;
  events.for_each([&](const compact::Record& record) {
    if (summary.first_ns == 0) summary.first_ns = record.utc_ns;
    if (is_probe(*record.source)) {
      summary.has_probes = true;
    } else if (record.context == compact::Context::kTask) {
      ++counts[record.context_id];
    }
  });
  summary.first_ns = std::min(summary.first_ns, events.complete_since_ns());
  summary.tasks = counts.size();
  std::vector<std::pair<std::uint32_t, std::uint64_t>> ranks(counts.begin(), counts.end());
  std::sort(ranks.begin(), ranks.end(), [](const auto& left, const auto& right) {
    return std::tie(right.second, left.first) < std::tie(left.second, right.first);
  });
  ranks.resize(std::min(ranks.size(), kOwnTracks));
  for (const auto& rank : ranks) summary.busiest.insert(rank.first);
  return summary;
}

// One pass over the events, which puts each on its track.
class TimelinePass {
 public:
  TimelinePass(const Events& events, const EventSummary& summary, Timeline& timeline)
      : events_(events),
        summary_(summary),
        timeline_(timeline),
        probes_(timeline),
        since_ns_(events.complete_since_ns()) {
    for (const compact::Source& source : events.reader().sources()) {
      keys_.push_back(field_names(source));
    }
    for (std::uint64_t index = 0; index < kSharedTracks; ++index) free_shared_tracks_.insert(index);
  }

  void run() {
    events_.for_each([&](const compact::Record& record) {
      ns_ = std::max(ns_, record.utc_ns);  // Time must not go back, even in a damaged trace.
      if (is_probe(*record.source)) return probes_.add(record, ns_, ns_ >= since_ns_);
      if (record.context == compact::Context::kCpu) {
        return add_instant(named_track(Group::kCpus, record.context_id, "cpu", record.context_id),
                           record);
      }
      summary_.busiest.contains(record.context_id) ? add_to_own(record) : add_to_shared(record);
    });
    probes_.finish();
    timeline_.end_open_slices(Group::kTasks, ns_);
  }

 private:
  Track& named_track(Group group, std::uint64_t position, std::string_view kind,
                     std::uint64_t number) {
    Track& track = timeline_.track(group, position);
    if (track.name.empty()) track.name = fmt::format("{} {}", kind, number);
    track.since_ns = since_ns_;
    return track;
  }

  // Before since_ns_, a scope's entry or return may have aged out, so both are drawn as instants.
  std::optional<Action> action_of(const compact::Record& record) const {
    return ns_ >= since_ns_ ? scope_action(*record.source) : std::nullopt;
  }

  const std::string& message_of(const compact::Record& record) {
    message_.clear();
    compact::append_message(message_, record);
    return message_;
  }

  void add_to_own(const compact::Record& record) {
    Track& track = named_track(Group::kTasks, record.context_id, "task", record.context_id);
    const std::optional<Action> action = action_of(record);
    if (action == Action::kEntry) return Timeline::begin(track, ns_, message_of(record));
    if (!action || !timeline_.end_or_backdate(track, ns_, message_of(record)))
      add_instant(track, record);
  }

  void add_to_shared(const compact::Record& record) {
    const std::uint32_t task = record.context_id;
    const std::optional<Action> action = action_of(record);
    auto borrowed = shared_track_of_.find(task);
    if (borrowed == shared_track_of_.end() && action == Action::kEntry &&
        !free_shared_tracks_.empty()) {
      borrowed =
          shared_track_of_
              .emplace(task, free_shared_tracks_.extract(free_shared_tracks_.begin()).value())
              .first;
    }
    const std::string label = fmt::format(R"("task":{})", task);
    if (borrowed == shared_track_of_.end()) {
      Track& rest = timeline_.track(Group::kTasks, kFirstSharedPosition + kSharedTracks);
      rest.name = "other tasks' events";
      return add_instant(rest, record, label);
    }
    Track& track = named_track(Group::kTasks, kFirstSharedPosition + borrowed->second,
                               "other tasks", borrowed->second + 1);
    if (action == Action::kEntry) return Timeline::begin(track, ns_, message_of(record), label);
    if (!action || !track.has_open(message_of(record))) return add_instant(track, record, label);
    timeline_.end(track, ns_, message_);
    if (!track.open.empty()) return;
    free_shared_tracks_.insert(borrowed->second);
    shared_track_of_.erase(borrowed);
  }

  void add_instant(Track& track, const compact::Record& record, std::string_view label = {}) {
    const compact::Source& source = *record.source;
    if (timeline_.is_dry_run()) return timeline_.instant(track, ns_, {});
    args_ = R"("message":)";
    append_json_string(args_, message_of(record));
    if (!label.empty()) args_.append(1, ',').append(label);
    const std::vector<std::string>& keys = keys_[source.index];
    for (std::size_t at = 0; at < keys.size(); ++at) {
      args_.append(at == 0 ? R"(,"fields":{")" : R"(,")").append(keys[at]).append(R"(":)");
      append_json_value(args_, source.fields[at].type, record.values[at]);
    }
    if (!keys.empty()) args_ += '}';
    timeline_.instant(track, ns_, source.name.empty() ? source.format : source.name, args_);
  }

  const Events& events_;
  const EventSummary& summary_;
  Timeline& timeline_;
  ProbeTracks probes_;
  const std::uint64_t since_ns_;
  std::uint64_t ns_ = 0;
  std::vector<std::vector<std::string>> keys_;                        // By source.
  std::unordered_map<std::uint32_t, std::uint64_t> shared_track_of_;  // By task.
  std::set<std::uint64_t> free_shared_tracks_;
  std::string message_;
  std::string args_;
};

}  // namespace

std::vector<std::string> write_perfetto(const Events& events, Output& output) {
  const EventSummary summary = summarise_events(events);
  const compact::TraceInfo& info = events.reader().info();
  Timeline timeline;
  TimelinePass(events, summary, timeline).run();
  timeline.start(output, summary.first_ns);
  TimelinePass(events, summary, timeline).run();
  timeline.finish(
      fmt::format(R"("format":"tare-perfetto","version":1,"module":{},"pid":{},"time_zero":"{}")",
                  json_string(info.module), info.pid, UtcFormatter()(summary.first_ns)));

  std::vector<std::string> notices;
  if (summary.tasks > kOwnTracks) {
    notices.push_back(
        fmt::format("the {} busiest of {} tasks have tracks of their own; pick others with --task",
                    kOwnTracks, summary.tasks));
  }
  if (!summary.has_probes && info.module == "tare") {
    notices.emplace_back(
        "the tracks for workers and GC need probe hits: tare run --probes trace --keep-traces");
  }
  return notices;
}

}  // namespace tare::decode
