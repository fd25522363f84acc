// The probes of collections.
#include <algorithm>

#include "harness/conformance/probes/checks.h"
#include "harness/conformance/probes/streams.h"
#include "runtime/base/random.h"

namespace tare::conformance::probes {
namespace {

// Requires that these probes fire in this order, over and over, and returns the number of rounds.
std::size_t count_turns(const Collections& recorded, const std::vector<Probe>& turn) {
  std::size_t count = 0;
  for (const RecordedHit& hit : recorded.stream) {
    if (std::ranges::count(turn, hit.probe) == 0) continue;
    const Probe due = turn[count++ % turn.size()];
    require(hit.is(due), "{}: {} was due, and there came {}", recorded.collector, name_of(due),
            describe(recorded.stream, hit));
  }
  require(count % turn.size() == 0, "{}: the last {} never came", recorded.collector,
          name_of(turn[count % turn.size()]));
  return count / turn.size();
}

Stream hits_of(const Collections& recorded, Probe probe) {
  Stream hits = recorded.stream;
  std::erase_if(hits, [&](const RecordedHit& hit) { return !hit.is(probe); });
  require(!hits.empty(), "{}: {} never fired", recorded.collector, name_of(probe));
  return hits;
}

void require_pairs_on_each_thread(const Collections& recorded, Probe begin, Probe end) {
  std::map<std::uint32_t, bool> is_open;
  for (const RecordedHit& hit : recorded.stream) {
    if (!hit.is(begin) && !hit.is(end)) continue;
    require(std::exchange(is_open[hit.thread], hit.is(begin)) == hit.is(end), "{} has no partner",
            describe(recorded.stream, hit));
  }
  require(!is_open.empty(), "{} never fired", name_of(begin));
  for (const auto& [thread, open] : is_open)
    require(!open, "thread {} never fired its last {}", thread, name_of(end));
}

}  // namespace

void phases_in_order(const Tested& plugin) {
  for (const Collections& recorded : record_collections(plugin)) {
    const std::size_t cycles =
        count_turns(recorded, {Probe::gc__begin, Probe::gc__stop_the_world, Probe::gc__mark__begin,
                               Probe::gc__mark_end, Probe::gc__sweep_begin, Probe::gc__sweep_end,
                               Probe::gc__end});
    require(cycles >= recorded.requested, "{}: {} cycles were heard, of {} or more",
            recorded.collector, cycles, recorded.requested);
  }
}

void marked_bytes_are_live(const Tested& plugin) {
  for (const Collections& recorded : record_collections(plugin)) {
    const RecordedHit last = hits_of(recorded, Probe::gc__mark_end).back();
    // A size class may round an object up.
    require(last.first >= recorded.last_live_bytes &&
                last.first <= recorded.last_live_bytes * 5 / 4 && last.second == 0,
            "{}: {} bytes were reachable and none permanent, and gc__mark_end gave ({}, {})",
            recorded.collector, recorded.last_live_bytes, last.first, last.second);
    for (const RecordedHit& hit : hits_of(recorded, Probe::gc__sweep_begin)) {
      require(hit.first == 1, "{}: gc__sweep_begin gave {} for a full collection",
              recorded.collector, hit.first);
    }
  }
}

void pauses_pair(const Tested& plugin) {
  for (const Collections& recorded : record_collections(plugin)) {
    const std::size_t pauses = count_turns(
        recorded, {Probe::gc__pause__begin, Probe::gc__pause__stopped, Probe::gc__pause__end});
    require(pauses == recorded.pauses.size(), "{}: {} pauses were heard, of {}", recorded.collector,
            pauses, recorded.pauses.size());
    std::uint64_t place = 1;
    for (const RecordedHit& hit : recorded.stream) {
      if (hit.is(Probe::gc__begin)) place = 0;
      if (!hit.is(Probe::gc__pause__begin)) continue;
      require(hit.first == place, "{}: {} should give {}", recorded.collector,
              describe(recorded.stream, hit), place);
      place = 1;
    }
  }
}

void pause_arguments(const Tested& plugin) {
  for (const Collections& recorded : record_collections(plugin)) {
    const auto require_arguments = [&](Probe probe, std::size_t pause, std::uint64_t first,
                                       std::uint64_t second) {
      const Stream hits = hits_of(recorded, probe);
      require(pause < hits.size(), "{}: pause {} fired no {}", recorded.collector, pause,
              name_of(probe));
      require(hits[pause].first == first && hits[pause].second == second,
              "{}: {} of pause {} gave ({}, {}), and the runtime recorded ({}, {})",
              recorded.collector, name_of(probe), pause, hits[pause].first, hits[pause].second,
              first, second);
    };
    for (std::size_t pause = 0; pause < recorded.pauses.size(); ++pause) {
      const PauseRecord& record = recorded.pauses[pause];
      require_arguments(Probe::gc__pause__stopped, pause, record.safepoint_ns, record.late_task);
      require_arguments(Probe::gc__pause__end, pause, record.heap.live_bytes,
                        record.heap.used_bytes);
    }
  }
}

void late_task_is_named(const Tested& plugin) {
  for (const Collections& recorded : record_collections(plugin)) {
    const std::uint64_t named = hits_of(recorded, Probe::gc__pause__stopped).front().second;
    require(named == recorded.late_task,
            "{}: task {} held up the first pause, and the probe named {}", recorded.collector,
            recorded.late_task, named);
  }
}

void assists_and_slices_pair(const Tested& plugin) {
  std::vector<Collections> both = record_collections(plugin);
  Collections& recorded = both.back();
  require_pairs_on_each_thread(recorded, Probe::gc__assist__begin, Probe::gc__assist__end);
  require_pairs_on_each_thread(recorded, Probe::gc__background__begin, Probe::gc__background__end);
  // Which thread sweeps is up to the schedule, but stw has only the allocating ones.
  require_pairs_on_each_thread(both.front(), Probe::gc__lazy__sweep__begin,
                               Probe::gc__lazy__sweep__end);
  for (const RecordedHit& hit : recorded.stream) {
    if (!hit.is(Probe::gc__assist__begin) && !hit.is(Probe::gc__assist__end)) continue;
    const TaskId task = recorded.task_of_thread[hit.thread];
    require(hit.first == task, "{} should name task {}", describe(recorded.stream, hit), task);
  }
}

void finalizer_batches(const Tested& plugin) {
  const std::size_t count = 2 + Random(seed()).below(20);
  std::size_t finalized = 0;
  std::size_t hits = 0;
  for (const RecordedHit& recorded : record_finalizers(plugin, count)) {
    finalized += recorded.is_mark ? 1 : 0;
    if (!recorded.is(Probe::gc__finalizer)) continue;
    ++hits;
    require(finalized == count, "gc__finalizer fired after {} of a batch of {}", finalized, count);
  }
  require(hits == 1, "gc__finalizer fired {} times for one batch and an empty one", hits);
}

}  // namespace tare::conformance::probes
