#include "harness/counters/events/liveness.h"

#include <sys/mman.h>
#include <unistd.h>

#include "harness/counters/events/open.h"
#include "runtime/base/random.h"

namespace tare::counters {
namespace {

// Drops the line from every cache, and waits until that is done.
void evict_line([[maybe_unused]] const volatile char* byte) {
#if defined(__x86_64__)
  asm volatile("clflush (%0); mfence" : : "r"(byte) : "memory");
#elif defined(__aarch64__)
  asm volatile("dc civac, %0; dsb sy" : : "r"(byte) : "memory");
#endif
}

// Touches more pages than a first-level TLB holds. Returns whether it had the memory.
bool cause_common_events() {
  constexpr std::size_t kPages = 256;
  const auto page_bytes = static_cast<std::size_t>(getpagesize());
  void* memory = mmap(nullptr, kPages * page_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return false;
  Random random(1);
  for (std::size_t step = 0; step < 8 * kPages; ++step) {
    volatile char* byte = static_cast<char*>(memory) + step % kPages * page_bytes;
    // The first round only loads, from pages that are not yet mapped, so each misses every TLB.
    if (step >= kPages && random.below(2) == 0) *byte = 1;
    evict_line(byte);
    [[maybe_unused]] const char loaded = *byte;
  }
  munmap(memory, kPages * page_bytes);
  return true;
}

}  // namespace

Liveness test_liveness(const Encoding& counter) {
  if (counter.scope == Encoding::Scope::kSystem) return Liveness::kUnknown;
  Modifiers modifiers = counter.modifiers;
  modifiers.pinned = true;  // So that it goes ahead of this thread's other counters.
  bool ran = false;
  for (const KernelEvent& event : counter.events) {
    const OwnedFd opened = open_event(event, modifiers, gettid(), kNoLeader);
    if (opened.get() < 0) continue;
    enable_event(opened.get());
    Reading reading;
    const bool was_read =
        cause_common_events() && read(opened.get(), &reading, sizeof reading) == sizeof reading;
    if (reading.count > 0) return Liveness::kCounts;
    ran = ran || (was_read && reading.running_ns > reading.enabled_ns / 2);
  }
  const bool was_caused = counter.is_testable && modifiers.user && modifiers.host;
  return ran && was_caused ? Liveness::kSilent : Liveness::kUnknown;
}

}  // namespace tare::counters
