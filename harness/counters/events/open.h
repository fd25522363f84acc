// perf_event_open, and what its refusals mean.
#pragma once

#include <sys/types.h>

#include <string>

#include "harness/counters/events/encoding.h"
#include "runtime/base/owned_fd.h"

namespace tare::counters {

inline constexpr pid_t kWholeSystem = -1;
inline constexpr int kNoLeader = -1;

// As read(2) fills it, given PERF_FORMAT_TOTAL_TIME_ENABLED and PERF_FORMAT_TOTAL_TIME_RUNNING. For
// a thread, the times advance only while it runs.
struct Reading {
  std::uint64_t count = 0;
  std::uint64_t enabled_ns = 0;
  std::uint64_t running_ns = 0;
};

// The descriptor is -1 on failure, with errno set. The event counts `thread` alone, unless it
// is inherited. Without a leader it waits for enable_event(), so that a group's members all
// start together.
OwnedFd open_event(const KernelEvent& event, const Modifiers& modifiers, pid_t thread, int leader);
void enable_event(int leader) noexcept;

// Explains an errno of open_event(), and says how to fix it. `root` is put before /proc, for tests.
std::string why_refused(const Encoding& counter, const KernelEvent& event, int error,
                        const std::string& root = {});

// If some kinds of core have the counter's event and others don't, leaves the others out, and says
// so in its note.
Encoding on_cores_that_have_it(Encoding counter);

// Why this process can't count that; empty if it can.
std::string why_uncountable(const Encoding& wanted);

}  // namespace tare::counters
