// Where writers keep their open pages. Zeroed memory is a valid, unused lane.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/base/cpu.h"
#include "tracers/compact/format.h"
#include "tracers/compact/payload_shape.h"

namespace tare::compact {

// What the page pool remembers of a lane, under the module's lock.
struct LaneWatch {
  std::uint64_t progress;  // The sequence and commit of the lane's page at the last sweep.
  std::uint64_t ticks;     // When the sweep takes that page's last event to have happened.
  Page* revoked;           // The page that the current sweep has swapped out of the lane.
};

inline constexpr std::uint64_t kBusyGate = 1;

// A lane that one thread writes. The time of its page's last event is last_ticks[0].
struct alignas(kCacheLineBytes) ThreadLane {
  // kBusyGate during an event, which keeps signal handlers out and tells the pool to leave the page
  // alone. Otherwise the Ticket::stint (threads.h) of the last event, or 0.
  std::uint64_t gate;
  // Whoever swaps a page out of this word, the thread or the pool, must retire that page.
  Page* page;
  std::uint64_t
      context;  // The context of the page's last event: Context << 32 | ID. See also archive.cc.
  std::uint32_t sequence;
  std::uint32_t thread_id;  // The lane's last writer. Kept only with rings.
  LaneWatch watch;
  Note* note;  // Only a thread's first lane has one, and only if there was room for it.
};

// A thread's first lane takes its events in task context. The next three take the events of signal
// handlers that find the first busy, and events in CPU context where there is no rseq. The last
// takes the pages that the thread recodes. In its pages, last_ticks[1] is the earliest base_ticks
// of those.
using ThreadLanes = std::array<ThreadLane, kLanesPerThread>;
inline constexpr std::size_t kEventLanes = 4;

// A lane that any thread on one CPU writes, by rseq. In a page with n events, the time of the last
// is last_ticks[n % 2]. A sequence writes the other element, so a restart leaves that time intact.
struct alignas(kCacheLineBytes) CpuLane {
  // sequence << 32 | page number. Pages are numbered from 1, and 0 is none. The sequence prevents
  // ABA: unlike a pointer, no value can come back while a writer is preempted.
  std::uint64_t word;
  LaneWatch watch;
};

// A module's code for a site; 0 until the site is registered.
struct SiteCodes {
  // code + Geometry::bound_bias(), or 0 if the code doesn't fit a record's header. A time delta
  // below `bound` fits the header too, so a fast path checks both with one comparison.
  std::uint32_t bound;
  std::uint16_t code;
};

inline constexpr std::size_t kMaxThreads = 1 << 16;
inline constexpr std::size_t kMaxCpus = 1 << 13;
inline constexpr std::size_t kMaxSites = 1 << 20;

// All in one mapping, so that the fast path needs one pointer. Only the parts in use take memory.
struct Tables {
  std::array<ThreadLanes, kMaxThreads> threads;  // The first is always busy: see threads.h.
  // The lanes of CPUs -2 and -1, which rseq reports for a thread that is not registered.
  std::array<CpuLane, 2> no_cpus;
  std::array<CpuLane, kMaxCpus> cpus;
  std::array<SiteCodes, kMaxSites> sites;
  std::array<PayloadShape, kReturnCode> shapes;  // By code.
  std::uint32_t cpus_end;                        // One past the highest CPU that has had a page.
};

// The page of a thread's lane that has no real one. It looks over-full, so nothing is written to
// it.
extern Page no_page;

}  // namespace tare::compact
