#include "reports/traces/decode/event_tracks.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/traces/decode/field_text.h"
#include "tracers/compact/reader/message.h"

namespace tare::decode {
namespace {

constexpr std::uint64_t kSharedTracks = 50;
// Live threads' tracks come first, at the positions below these.
constexpr std::uint64_t kFirstOwnPosition = std::uint64_t{1} << 32;
constexpr std::uint64_t kFirstSharedPosition = std::uint64_t{2} << 32;

}  // namespace

EventTracks::EventTracks(const Events& events, std::size_t trace, const TaskSet& own_tasks,
                         Timeline& timeline)
    : events_(events),
      trace_(trace),
      own_tasks_(own_tasks),
      timeline_(timeline),
      start_ns_(events.window(trace).start_ns),
      probes_(timeline, trace),
      scopes_(events.reader(trace), timeline.names()),
      looks_(events.reader(trace).sources().size()) {
  for (std::uint64_t index = 0; index < kSharedTracks; ++index) free_shared_tracks_.insert(index);
}

void EventTracks::add(const Event& event) {
  const compact::Record& record = event.record;
  std::optional<Action> action = scopes_.action_of(record);
  if (event.pinned && record.utc_ns < start_ns_) {
    Track* track = own_track(record.context_id);
    // finish() draws the scopes that are still open.
    if (track == nullptr || events_.threads(trace_).is_entry_of_open_scope(record)) return;
    return add_instant(*track, start_ns_, record, text_arg("time", utc_(record.utc_ns)));
  }
  ns_ = std::max(ns_, record.utc_ns);  // Time must not go back, even in a damaged trace.
  const bool is_complete = ns_ >= start_ns_;
  if (is_probe(*record.source)) return probes_.add(record, ns_, is_complete);
  if (record.context == compact::Context::kCpu) {
    return add_instant(cpu_track(record.context_id), ns_, record);
  }
  // Before the window, a scope's entry or return may have aged out, so both are drawn as instants.
  if (!is_complete) action.reset();
  Track* track = own_track(record.context_id);
  track != nullptr ? add_to_own(*track, record, action) : add_to_shared(record, action);
}

void EventTracks::finish() {
  probes_.finish();
  const std::uint64_t end_ns = std::max(ns_, events_.window(trace_).end_ns);
  timeline_.end_open_slices(trace_, Group::kTasks, end_ns);
  const std::vector<compact::OpenScope> around = events_.scopes_around_window(trace_);
  std::for_each(around.rbegin(), around.rend(), [&](const compact::OpenScope& scope) {
    timeline_.end_or_backdate(*own_track(scope.task), end_ns, timeline_.names().id_of(scope.name),
                              {flag_arg("ended_later"), text_arg("time", utc_(scope.utc_ns))});
  });
}

Track* EventTracks::own_track(std::uint32_t task) {
  if (const auto found = own_tracks_.find(task); found != own_tracks_.end()) return found->second;
  if (!own_tasks_.contains(task)) return nullptr;
  const LiveThreads& threads = events_.threads(trace_);
  const compact::ThreadInfo* holder = threads.holder_of(task);
  Track& track =
      timeline_.track(trace_, Group::kTasks, (holder != nullptr ? 0 : kFirstOwnPosition) + task);
  track.name = fmt::format("task {}", task);
  if (const std::string_view name = holder != nullptr ? holder->name : threads.name_of(task);
      !name.empty()) {
    const bool is_guest = holder != nullptr && holder->id != task;
    track.name += fmt::format(" ({}{})", is_guest ? "on " : "", escaped(name));
  }
  track.since_ns = start_ns_;
  return own_tracks_[task] = &track;
}

Track& EventTracks::shared_track(std::uint64_t index) {
  Track& track = timeline_.track(trace_, Group::kTasks, kFirstSharedPosition + index);
  if (track.name.empty()) track.name = fmt::format("other tasks {}", index + 1);
  return track;
}

Track& EventTracks::other_events_track() {
  Track& track = timeline_.track(trace_, Group::kTasks, kFirstSharedPosition + kSharedTracks);
  if (track.name.empty()) track.name = "other tasks' events";
  return track;
}

Track& EventTracks::cpu_track(std::uint32_t cpu) {
  Track& track = timeline_.track(trace_, Group::kCpus, cpu);
  if (track.name.empty()) track.name = fmt::format("cpu {}", cpu);
  return track;
}

void EventTracks::add_to_own(Track& track, const compact::Record& record,
                             std::optional<Action> action) {
  if (action == Action::kEntry) return timeline_.begin(track, ns_, scopes_.id_of(record));
  if (!action || !timeline_.end_or_backdate(track, ns_, scopes_.id_of(record))) {
    add_instant(track, ns_, record);
  }
}

void EventTracks::add_to_shared(const compact::Record& record, std::optional<Action> action) {
  const std::uint32_t task = record.context_id;
  const Arg label = number_arg("task", task);
  auto borrowed = shared_track_of_.find(task);
  if (borrowed == shared_track_of_.end()) {
    if (action != Action::kEntry || free_shared_tracks_.empty()) {
      return add_instant(other_events_track(), ns_, record, label);
    }
    const std::uint64_t index = free_shared_tracks_.extract(free_shared_tracks_.begin()).value();
    borrowed = shared_track_of_.emplace(task, index).first;
  }
  Track& track = shared_track(borrowed->second);
  if (action == Action::kEntry) return timeline_.begin(track, ns_, scopes_.id_of(record), label);
  if (!action || !timeline_.end(track, ns_, scopes_.id_of(record))) {
    return add_instant(track, ns_, record, label);
  }
  if (!track.open.empty()) return;
  free_shared_tracks_.insert(borrowed->second);
  shared_track_of_.erase(borrowed);
}

void EventTracks::add_instant(Track& track, std::uint64_t ns, const compact::Record& record,
                              std::optional<Arg> label) {
  if (timeline_.is_dry_run()) return timeline_.instant(track, ns, {});
  const compact::Source& source = *record.source;
  std::optional<SourceLook>& look = looks_[source.index];
  if (!look) {
    look = {timeline_.names().id_of(source.name.empty() ? source.format : source.name),
            field_names(source)};
  }
  message_.clear();
  compact::append_message(message_, record);
  args_ = {text_arg("message", message_)};
  if (label) args_.push_back(*label);
  if (source.level != compact::Level::kNone) {
    args_.push_back(text_arg("level", name_of(source.level)));
  }
  fields_.clear();
  for (std::size_t at = 0; at < record.values.size(); ++at) {
    fields_.push_back({look->keys[at], source.fields[at].type, record.values[at]});
  }
  timeline_.instant(track, ns, look->name, args_, fields_);
}

}  // namespace tare::decode
