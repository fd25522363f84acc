// Puts the events of one trace on a timeline: scopes as slices, and other events as instants.
//
// Some tasks have tracks of their own. The rest borrow a shared one for as long as they are in a
// scope. A pinned event may be hours older than the rest, so it is drawn at the start of the
// trace's window, and an argument gives its real time.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "reports/traces/decode/probe_tracks.h"
#include "reports/traces/decode/scope_names.h"
#include "reports/traces/decode/selection.h"
#include "reports/traces/decode/timeline.h"
#include "reports/traces/decode/times.h"

namespace tare::decode {

using TaskSet = std::unordered_set<std::uint32_t>;

// Good for one pass over the events. The timeline's process has the same index as the trace. A task
// may be added to `own_tasks` up to its first event.
class EventTracks {
 public:
  EventTracks(const Events& events, std::size_t trace, const TaskSet& own_tasks,
              Timeline& timeline);

  void add(const Event& event);
  void finish();

 private:
  struct SourceLook {
    NameId name;
    std::vector<std::string> keys;
  };

  Track* own_track(std::uint32_t task);
  Track& shared_track(std::uint64_t index);
  Track& other_events_track();
  Track& cpu_track(std::uint32_t cpu);

  void add_to_own(Track& track, const compact::Record& record, std::optional<Action> action);
  void add_to_shared(const compact::Record& record, std::optional<Action> action);
  void add_instant(Track& track, std::uint64_t ns, const compact::Record& record,
                   std::optional<Arg> label = {});

  const Events& events_;
  const std::size_t trace_;
  const TaskSet& own_tasks_;
  Timeline& timeline_;
  const std::uint64_t start_ns_;  // Of the trace's window.
  ProbeTracks probes_;
  ScopeNames scopes_;
  std::uint64_t ns_ = 0;
  std::vector<std::optional<SourceLook>> looks_;                      // By source.
  std::unordered_map<std::uint32_t, Track*> own_tracks_;              // By task.
  std::unordered_map<std::uint32_t, std::uint64_t> shared_track_of_;  // By task.
  std::set<std::uint64_t> free_shared_tracks_;
  std::string message_;
  std::vector<Arg> args_, fields_;
  UtcFormatter utc_;
};

}  // namespace tare::decode
