#include "runtime/probes/probes.h"

#ifdef TARE_NO_PROBES
#define STAP_PROBE(...)
#define STAP_PROBE1(...)
#define STAP_PROBE2(...)
#else
#define _SDT_HAS_SEMAPHORES 1
#include <sys/sdt.h>
#endif

#include <atomic>
#include <stdexcept>
#include <thread>

#include "runtime/base/errors.h"

#define TARE_DEFINE_SEMAPHORE(name, arity) \
  [[gnu::section(".probes"), gnu::used]] unsigned short tare_##name##_semaphore = 0;
TARE_PROBE_LIST(TARE_DEFINE_SEMAPHORE)

namespace tare {
namespace {

#define TARE_SEMAPHORE_ADDRESS(name, arity) &tare_##name##_semaphore,
constexpr std::array kSemaphores{TARE_PROBE_LIST(TARE_SEMAPHORE_ADDRESS)};

std::atomic<const ProbeAttachment*> attached{nullptr};

// Calls in progress, counted on several cache lines so that threads rarely share one.
struct alignas(kCacheLineBytes) Deliveries {
  std::atomic<std::uint32_t> in_progress{0};
};
std::array<Deliveries, 64> deliveries;
std::atomic<std::size_t> threads_seen{0};

void deliver_to_sink(const ProbeHit& hit) noexcept {
  if (attached.load(std::memory_order_relaxed) == nullptr) return;  // Only an outside tool listens.
  thread_local Deliveries& mine =
      deliveries[threads_seen.fetch_add(1, std::memory_order_relaxed) % deliveries.size()];
  // Sequentially consistent, like the store and loads in ~ProbeAttachment. So either the destructor
  // sees this count, or this thread sees the destructor's null.
  mine.in_progress.fetch_add(1);
  if (const ProbeAttachment* attachment = attached.load()) attachment->deliver(hit);
  mine.in_progress.fetch_sub(1, std::memory_order_release);
}

}  // namespace

void require_probes() {
#ifdef TARE_NO_PROBES
  throw UsageError("the probes are compiled out of this build, so the only probe sink is 'off'",
                   "configure with -DTARE_PROBES=ON and build again");
#endif
}

ProbeAttachment::ProbeAttachment(Callback on_hit, void* sink) : on_hit_(on_hit), sink_(sink) {
  require_probes();
  const ProbeAttachment* none = nullptr;
  if (!attached.compare_exchange_strong(none, this)) {
    throw std::logic_error("a probe sink is attached already");
  }
  for (unsigned short* semaphore : kSemaphores) __atomic_fetch_add(semaphore, 1, __ATOMIC_RELAXED);
}

ProbeAttachment::~ProbeAttachment() {
  for (unsigned short* semaphore : kSemaphores) __atomic_fetch_sub(semaphore, 1, __ATOMIC_RELAXED);
  attached.store(nullptr);
  for (const Deliveries& some : deliveries) {
    while (some.in_progress.load() != 0) std::this_thread::yield();
  }
}

#define TARE_FIRE_0(name) \
  STAP_PROBE(tare, name); \
  deliver_to_sink({Probe::name, {}})
#define TARE_FIRE_1(name)         \
  STAP_PROBE1(tare, name, first); \
  deliver_to_sink({Probe::name, {first}})
#define TARE_FIRE_2(name)                 \
  STAP_PROBE2(tare, name, first, second); \
  deliver_to_sink({Probe::name, {first, second}})
#define TARE_DEFINE_SITE(name, arity) \
  void probe_sites::name(TARE_PROBE_PARAMETERS_##arity) noexcept { TARE_FIRE_##arity(name); }
TARE_PROBE_LIST(TARE_DEFINE_SITE)

}  // namespace tare
