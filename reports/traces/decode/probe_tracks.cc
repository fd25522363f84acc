#include "reports/traces/decode/probe_tracks.h"

#include <fmt/core.h>

#include <array>

#include "tracers/compact/site.h"

namespace tare::decode {
namespace {

enum CollectorTrack : std::uint8_t { kCycles, kPhases, kPauses };

}  // namespace

bool is_probe(const compact::Source& source) {
  return source.file == compact::kProbeFile && source.fields.size() == 4;
}

void ProbeTracks::add(const compact::Record& record, std::uint64_t ns, bool is_complete) {
  const Hit hit{record.source->name, ns, record.values[1].bits, record.values[2].bits,
                record.values[3].bits};
  last_ns_ = ns;
  if (timeline_.is_dry_run()) name_thread(hit);
  if (hit.probe == "gc__pause__end") {
    timeline_.counter(track(Group::kCollector, kPauses, "GC pauses"), ns, id_of("heap"),
                      {number_arg("live_bytes", hit.first), number_arg("used_bytes", hit.second)});
  }
  if (is_complete) {
    if (first_ns_ == 0) first_ns_ = ns;
    // A worker that has said it will sleep does nothing more until its next probe.
    timeline_.end(track(Group::kWorkers, hit.thread), ns, id_of("idle"));
    if (add_thread_hit(hit) || add_cycle_hit(hit) || add_pause_hit(hit)) return;
  }
  timeline_.instant(track(Group::kWorkers, hit.thread), ns, id_of(hit.probe),
                    std::array{number_arg("first", hit.first), number_arg("second", hit.second)});
}

void ProbeTracks::finish() {
  for (const Group group : {Group::kCollector, Group::kAssists, Group::kWorkers}) {
    timeline_.end_open_slices(process_, group, last_ns_);
  }
  for (const auto& [thread, name] : thread_names_) {
    timeline_.track(process_, Group::kWorkers, thread).name = name;
    timeline_.track(process_, Group::kAssists, thread).name = "assists of " + name;
  }
}

bool ProbeTracks::add_cycle_hit(const Hit& hit) {
  Track& cycles = track(Group::kCollector, kCycles, "GC cycles");
  Track& phases = track(Group::kCollector, kPhases, "GC phases");
  if (hit.probe == "gc__begin") return begin(cycles, hit, "GC cycle");
  if (hit.probe == "gc__end") return end(cycles, hit, "GC cycle");
  if (hit.probe == "gc__mark__begin") return begin(phases, hit, "mark");
  if (hit.probe == "gc__sweep_begin") return begin(phases, hit, "sweep");
  if (hit.probe == "gc__sweep_end") return end(phases, hit, "sweep");
  return hit.probe == "gc__mark_end" &&
         end(phases, hit, "mark", {number_arg("marked_bytes", hit.first)});
}

bool ProbeTracks::add_pause_hit(const Hit& hit) {
  Track& pauses = track(Group::kCollector, kPauses, "GC pauses");
  if (hit.probe == "gc__pause__begin") {
    begin(pauses, hit, "pause", flag_arg("first_of_cycle", hit.first == 0));
    timeline_.begin(pauses, hit.ns, id_of("time to safepoint"));
    return true;
  }
  if (hit.probe == "gc__pause__stopped" && pauses.has_open(id_of("time to safepoint"))) {
    return end(pauses, hit, "time to safepoint", {number_arg("late_task", hit.second)});
  }
  return hit.probe == "gc__pause__end" && end(pauses, hit, "pause");
}

bool ProbeTracks::add_thread_hit(const Hit& hit) {
  Track& thread = track(Group::kWorkers, hit.thread);
  const auto task = [&] { return fmt::format("task {}", hit.first); };
  if (hit.probe == "rt__run__task") return begin(thread, hit, task());
  if (hit.probe == "rt__pause__task") return end(thread, hit, task());
  if (hit.probe == "rt__sleep__check__sleep") return begin(thread, hit, "idle");
  if (hit.probe == "rt__start__process__events") return begin(thread, hit, "poll");
  if (hit.probe == "rt__finish__process__events") return end(thread, hit, "poll");
  if (hit.probe == "gc__background__begin") return begin(thread, hit, "background GC");
  if (hit.probe == "gc__background__end") return end(thread, hit, "background GC");
  if (hit.probe == "gc__lazy__sweep__begin") return begin(thread, hit, "sweep");
  if (hit.probe == "gc__lazy__sweep__end") return end(thread, hit, "sweep");
  if (hit.probe == "gc__stall__begin") return begin(thread, hit, "allocation stall");
  if (hit.probe == "gc__stall__end") return end(thread, hit, "allocation stall");
  if (hit.probe == "gc__assist__begin")
    return begin(track(Group::kAssists, hit.thread), hit, "assist");
  return hit.probe == "gc__assist__end" &&
         end(track(Group::kAssists, hit.thread), hit, "assist",
             {number_arg("task", hit.first), number_arg("work", hit.second)});
}

// Names the thread by its role. Other probes may describe one worker and fire on another thread.
void ProbeTracks::name_thread(const Hit& hit) {
  std::string& name = thread_names_[hit.thread];
  if (name.starts_with("worker")) return;
  if (hit.probe == "rt__taskq__get" || hit.probe == "rt__sleep__check__sleep") {
    name = fmt::format("worker {} (thread {})", hit.first, hit.thread);
  } else if (hit.probe.starts_with("gc__background")) {
    name = fmt::format("collector (thread {})", hit.thread);
  } else if (name.empty()) {
    name = fmt::format("thread {}", hit.thread);
  }
}

Track& ProbeTracks::track(Group group, std::uint64_t position, std::string_view name) {
  Track& found = timeline_.track(process_, group, position);
  if (found.name.empty()) found.name = name;
  if (timeline_.is_dry_run()) found.since_ns = first_ns_;
  return found;
}

// Slices that begin here never nest, so if one is still open, the hit that ended it was lost.
bool ProbeTracks::begin(Track& track, const Hit& hit, std::string_view slice,
                        std::optional<Arg> arg) {
  if (!track.open.empty()) timeline_.end(track, hit.ns, track.open.front().name);
  timeline_.begin(track, hit.ns, id_of(slice), arg);
  begun_.insert(&track);
  return true;
}

// As slices never nest, only a track's first slice can have begun before the trace. Returns false
// if there is no slice to end.
bool ProbeTracks::end(Track& track, const Hit& hit, std::string_view slice,
                      std::initializer_list<Arg> args) {
  const NameId name = id_of(slice);
  const bool is_first = begun_.insert(&track).second;
  return (is_first || track.has_open(name)) && timeline_.end_or_backdate(track, hit.ns, name, args);
}

}  // namespace tare::decode
