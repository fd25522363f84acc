// Writes a timeline for Perfetto. It reads the events twice: for the dry run that timeline.h
// describes, and to write. If there are too many tasks for a track each, the first reading only
// finds the busiest, and the dry run takes another.
#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "reports/traces/decode/event_tracks.h"
#include "reports/traces/decode/field_text.h"
#include "reports/traces/decode/json_text.h"
#include "reports/traces/decode/notices.h"
#include "reports/traces/decode/probe_tracks.h"
#include "reports/traces/decode/timeline_encoders.h"
#include "reports/traces/decode/writers.h"

namespace tare::decode {
namespace {

// A track for each of 100,000 tasks would be of no use.
constexpr std::size_t kOwnTracks = 200;

struct TraceSummary {
  std::uint64_t first_ns = ~std::uint64_t{0};  // The earliest time that is drawn.
  std::unordered_map<std::uint32_t, std::uint64_t> events_by_task;
  bool has_probes = false;
  TaskSet own_tasks;  // Those with tracks of their own.
};

TaskSet busiest_tasks(const TraceSummary& summary) {
  std::vector<std::pair<std::uint32_t, std::uint64_t>> ranks(summary.events_by_task.begin(),
                                                             summary.events_by_task.end());
  std::sort(ranks.begin(), ranks.end(), [](const auto& left, const auto& right) {
    return std::tie(right.second, left.first) < std::tie(left.second, right.first);
  });
  ranks.resize(std::min(ranks.size(), kOwnTracks));
  TaskSet tasks;
  for (const auto& rank : ranks) tasks.insert(rank.first);
  return tasks;
}

std::deque<EventTracks> tracks_of(const Events& events, const std::vector<TraceSummary>& summaries,
                                  Timeline& timeline) {
  std::deque<EventTracks> tracks;
  for (std::size_t trace = 0; trace < summaries.size(); ++trace) {
    tracks.emplace_back(events, trace, summaries[trace].own_tasks, timeline);
  }
  return tracks;
}

void draw_events(const Events& events, const std::vector<TraceSummary>& summaries,
                 Timeline& timeline) {
  std::deque<EventTracks> tracks = tracks_of(events, summaries, timeline);
  events.for_each([&](const Event& event) { tracks[event.trace].add(event); });
  for (EventTracks& of_trace : tracks) of_trace.finish();
}

void add_live_tasks(const LiveThreads& threads, TraceSummary& summary) {
  summary.own_tasks.insert(threads.live_tasks().begin(), threads.live_tasks().end());
}

// Returns false once the trace has too many tasks for a track each.
bool add_to_summary(const Event& event, TraceSummary& summary) {
  const compact::Record& record = event.record;
  if (!event.pinned) summary.first_ns = std::min(summary.first_ns, record.utc_ns);
  if (is_probe(*record.source)) {
    summary.has_probes = true;
  } else if (record.context == compact::Context::kTask) {
    const bool is_new = ++summary.events_by_task[record.context_id] == 1;
    if (summary.events_by_task.size() > kOwnTracks) return false;
    if (is_new) summary.own_tasks.insert(record.context_id);
  }
  return true;
}

std::vector<TraceSummary> make_dry_run(const Events& events, Timeline& timeline) {
  std::vector<TraceSummary> summaries(events.traces().size());
  for (std::size_t trace = 0; trace < summaries.size(); ++trace) {
    add_live_tasks(events.threads(trace), summaries[trace]);
    if (events.reader(trace).totals().readable_events != 0) {
      summaries[trace].first_ns = events.window(trace).start_ns;
    }
  }
  std::deque<EventTracks> tracks = tracks_of(events, summaries, timeline);
  bool all_fit = true;
  events.for_each([&](const Event& event) {
    all_fit = add_to_summary(event, summaries[event.trace]) && all_fit;
    if (all_fit) tracks[event.trace].add(event);
  });
  if (all_fit) {
    for (EventTracks& of_trace : tracks) of_trace.finish();
    return summaries;
  }
  for (std::size_t trace = 0; trace < summaries.size(); ++trace) {
    summaries[trace].own_tasks = busiest_tasks(summaries[trace]);
    add_live_tasks(events.threads(trace), summaries[trace]);
  }
  timeline.restart_dry_run();
  draw_events(events, summaries, timeline);
  return summaries;
}

std::string json_metadata(const Events& events) {
  std::string traces;
  for (const Trace& trace : events.traces()) {
    traces += fmt::format(R"({}"module":{},"pid":{})", traces.empty() ? "" : "},{",
                          json_string(trace.reader.info().module), trace.reader.info().pid);
  }
  return R"("format":"tare-perfetto","version":1,)" +
         (events.is_merged() ? R"("traces":[{)" + traces + "}]" : traces);
}

void add_summary_notices(const compact::TraceInfo& info, const TraceSummary& summary,
                         const std::string& prefix, std::vector<std::string>& notices) {
  if (summary.events_by_task.size() > summary.own_tasks.size()) {
    notices.push_back(fmt::format(
        "{}the {} busiest of {} tasks have tracks of their own; pick others with --task", prefix,
        kOwnTracks, summary.events_by_task.size()));
  }
  if (!summary.has_probes && info.module == "tare") {
    notices.push_back(
        prefix +
        "the tracks for workers and GC need probe hits: tare run --probes trace --keep-traces");
  }
}

}  // namespace

std::vector<std::string> write_timeline(const Events& events, TimelineFormat format,
                                        Output& output) {
  Timeline timeline;
  for (const Trace& trace : events.traces()) {
    timeline.add_process(trace.reader.info().pid, trace.reader.info().module);
  }
  const std::unique_ptr<TimelineEncoder> encoder =
      format == TimelineFormat::kJson
          ? json_encoder(timeline.names(), json_metadata(events), output)
          : pftrace_encoder(timeline.names(), output);
  const std::vector<TraceSummary> summaries = make_dry_run(events, timeline);
  const std::uint64_t first_ns =
      std::ranges::min_element(summaries, {}, &TraceSummary::first_ns)->first_ns;
  timeline.start(*encoder, first_ns == TraceSummary().first_ns ? 0 : first_ns);
  draw_events(events, summaries, timeline);
  encoder->finish();

  std::vector<std::string> notices;
  add_count_notice(timeline.too_deep(),
                   fmt::format("slice(s) left out, as Perfetto can't show more than {} levels",
                               Timeline::kMostLevels),
                   notices);
  for (std::size_t trace = 0; trace < summaries.size(); ++trace) {
    const compact::TraceInfo& info = events.reader(trace).info();
    add_summary_notices(info, summaries[trace], events.is_merged() ? label_of(info) + ": " : "",
                        notices);
  }
  return notices;
}

}  // namespace tare::decode
