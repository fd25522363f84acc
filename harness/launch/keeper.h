// The process between tare and a subject, which sees to it that nothing outlives a repetition.
//
//   tare ──lifeline (a socket)── keeper ── subject ── its children and daemons
//
// The keeper is a subreaper, so whatever the subject orphans becomes the keeper's child, even if it
// has left the process group. When the subject ends, or tare shuts the lifeline, or it closes
// because tare was killed, the keeper kills its children until it has none. It is in a process
// group of its own, so a signal to tare's group misses it. Should the keeper itself be killed,
// PDEATHSIG still ends the subject.
#pragma once

#include <array>

#include "harness/launch/process.h"

namespace tare::launch {

// The one message that the keeper sends, once no descendant is left.
struct KeeperReport {
  int wait_status = 0;
  bool cut_short = false;  // The subject had not ended by itself.
  int stopped_by = 0;      // The signal that it was then stopped by, if any.
  std::uint64_t cpu_ns = 0;
  std::array<char, 256> leftovers{};  // A C string, with a line for each name.
};

struct KeeperDescriptors {
  int lifeline;
  int output;
  int errors;
};

// Call in the child of a fork of a process with one thread.
[[noreturn]] void become_keeper(const Launch& launch, const ScratchFolder& scratch,
                                KeeperDescriptors descriptors) noexcept;

}  // namespace tare::launch
