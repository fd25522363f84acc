#include "tracers/compact/rseq_stand_in.h"

#include <sched.h>

#include <algorithm>
#include <span>

#include "tracers/compact/rseq.h"
#include "tracers/compact/shared_word.h"
#include "tracers/compact/system.h"

namespace tare::compact {
namespace {

// The start of the kernel's `struct rseq`.
struct StandInArea {
  std::uint32_t unused = 0;
  std::uint32_t cpu = kNoRseqCpu;
  std::uint64_t sequence = 0;  // Not 0 while the thread is in a sequence.
};

[[gnu::tls_model("initial-exec")]] constinit thread_local StandInArea own_area;

bool stand_in_is_used = false;

// Keeps a thread from exiting while its area is read. No other lock is taken under it.
constinit std::mutex areas_mutex;
std::array<const StandInArea*, kMaxCpus> areas;  // By CPU number.
std::uint32_t areas_end = 0;

}  // namespace

void use_rseq_stand_in() noexcept { stand_in_is_used = kHasRseqSequences; }
bool rseq_stand_in_is_used() noexcept { return stand_in_is_used; }

std::ptrdiff_t stand_in_area() noexcept { return from_thread_pointer(&own_area); }

void take_stand_in_cpu(std::uint32_t cpu) noexcept {
  if (!stand_in_is_used || cpu >= kMaxCpus) return;
  const SignalSafeLock lock(areas_mutex);
  areas[cpu] = &own_area;
  areas_end = std::max(areas_end, cpu + 1);
  own_area.cpu = cpu;
}

void give_back_stand_in_cpu() noexcept {
  if (own_area.cpu == kNoRseqCpu) return;
  const SignalSafeLock lock(areas_mutex);
  areas[own_area.cpu] = nullptr;
  own_area.cpu = kNoRseqCpu;
}

void forget_stand_in_cpus_after_fork() noexcept {
  std::fill_n(areas.begin(), areas_end, nullptr);
  own_area.cpu = kNoRseqCpu;
}

// After the fence, a thread has either shown that it is in a sequence, or will see what the caller
// has stored when it enters one.
void wait_for_stand_in_sequences() noexcept {
  fence_all_threads();
  const SignalSafeLock lock(areas_mutex);
  for (const StandInArea* area : std::span(areas).first(areas_end)) {
    while (area != nullptr && load_acquire(area->sequence) != 0) sched_yield();
  }
}

}  // namespace tare::compact
