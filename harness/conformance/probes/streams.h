// Runs real programs on the real collectors and scheduler, and records every hit that a sink gets.
// The order of a stream agrees with every ordering between threads that the program itself has.
#pragma once

#include <map>
#include <vector>

#include "harness/conformance/probes/sink_driver.h"
#include "runtime/mutators/pause_record.h"

namespace tare::conformance::probes {

struct RecordedHit {
  Probe probe;
  std::uint64_t first;
  std::uint64_t second;
  std::uint32_t thread;
  // If set, this is not a hit but a mark that the code of task `first` left while it ran.
  bool is_mark = false;

  bool is(Probe other) const { return !is_mark && probe == other; }
};

using Stream = std::vector<RecordedHit>;

// "rt__run__task(7, 0) on thread 12, hit 40 of the stream", for evidence.
std::string describe(const Stream& stream, const RecordedHit& recorded);

struct Collections {
  std::string_view collector;
  Stream stream;
  std::vector<PauseRecord> pauses;
  std::map<std::uint32_t, TaskId> task_of_thread;
  std::size_t requested = 0;          // Requested collections that cannot have shared a cycle.
  std::uint64_t last_live_bytes = 0;  // What was reachable in the last cycle.
  TaskId late_task = kNoTask;         // The task that held up the first pause.
};

// One recording under stw and one under concurrent. Threads allocate and collect at once, and under
// concurrent there is sure to be an assist and a background slice.
std::vector<Collections> record_collections(const SinkPlugin& plugin);

// Records a batch of `count` finalizers, which each leave a mark, and then an empty batch.
Stream record_finalizers(const SinkPlugin& plugin, std::size_t count);

struct Schedule {
  Stream stream;
  std::map<TaskId, TaskId> parent_of;  // As the tasks themselves saw it.
  std::size_t workers = 0;
};

// A tree of fibers that yield, sleep and wait. Some worker is sure to be woken.
Schedule record_tasks(const SinkPlugin& plugin);

}  // namespace tare::conformance::probes
