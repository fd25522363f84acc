// The keeper: a process between tare and a subject, which ensures that nothing outlives the run.
//
//   tare ──lifeline (a socket)── keeper ── subject ── its children and daemons
//
// The keeper is a Subreaper. It kills all its descendants when the subject ends, when tare shuts
// the lifeline, or when the lifeline closes because tare was killed. It is in a process group of
// its own, so a signal to tare's group misses it. If the keeper itself is killed, so is the
// subject.
#pragma once

#include <array>

#include "harness/launch/process.h"
#include "runtime/base/process.h"

namespace tare::launch {

// The one message that the keeper sends, once no descendant is left.
struct KeeperReport {
  ExitStatus status;
  bool was_ended_by_tare = false;  // The subject had not ended by itself.
  int stopped_by = 0;  // The signal that had suspended the subject at that time, if any.
  std::uint64_t cpu_ns = 0;
  std::array<char, 256> leftovers{};  // A C string, with a line for each name.
};

struct KeeperDescriptors {
  int lifeline;
  int output;
  int errors;
};

// Runs the keeper until it exits. Call it in the forked child of a process with one thread.
void run_keeper(const Launch& launch, const ScratchFolder& scratch, KeeperDescriptors descriptors);

}  // namespace tare::launch
