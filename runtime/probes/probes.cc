#include "runtime/probes/probes.h"

#ifdef TARE_NO_PROBES
#define STAP_PROBE(...)
#define STAP_PROBE1(...)
#define STAP_PROBE2(...)
#else
#define _SDT_HAS_SEMAPHORES 1
#include <sys/sdt.h>
#endif

#include <algorithm>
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

#define TARE_PROBE_VALUE(name, arity) Probe::name,
constexpr std::array kAllProbes{TARE_PROBE_LIST(TARE_PROBE_VALUE)};

std::array<std::atomic<const ProbeAttachment*>, 2> attached{};  // The sink, then the meter.

std::atomic<const ProbeAttachment*>& place_for(std::span<const Probe> probes) noexcept {
  return attached[probes.size() == kAllProbes.size() ? 0 : 1];
}

unsigned short* semaphore_of(Probe probe) noexcept {
  return kSemaphores[static_cast<std::size_t>(probe)];
}

// Calls in progress, counted on several cache lines so that threads rarely share one.
struct alignas(kCacheLineBytes) Deliveries {
  std::atomic<std::uint32_t> in_progress{0};
};
std::array<Deliveries, 64> deliveries;
std::atomic<std::size_t> threads_seen{0};

void deliver_to_sink(const ProbeHit& hit) noexcept {
  const auto is_vacant = [](const auto& place) {
    return place.load(std::memory_order_relaxed) == nullptr;
  };
  if (std::ranges::all_of(attached, is_vacant)) return;  // Only an outside tool listens.
  thread_local Deliveries& mine =
      deliveries[threads_seen.fetch_add(1, std::memory_order_relaxed) % deliveries.size()];
  // Sequentially consistent, like the store and loads in ~ProbeAttachment. So either the destructor
  // sees this count, or this thread sees the destructor's null.
  mine.in_progress.fetch_add(1);
  for (const auto& place : attached) {
    if (const ProbeAttachment* attachment = place.load()) attachment->deliver(hit);
  }
  mine.in_progress.fetch_sub(1, std::memory_order_release);
}

}  // namespace

void require_probes() {
  if (kHasProbes) return;
  throw UsageError("the probes are compiled out of this build, so the only probe sink is 'off'",
                   "configure with -DTARE_PROBES=ON and build again");
}

ProbeAttachment::ProbeAttachment(Callback on_hit, void* sink)
    : ProbeAttachment(on_hit, sink, kAllProbes) {}

ProbeAttachment::ProbeAttachment(Callback on_hit, void* sink, std::span<const Probe> probes)
    : on_hit_(on_hit), sink_(sink), probes_(probes) {
  require_probes();
  const ProbeAttachment* none = nullptr;
  if (!place_for(probes_).compare_exchange_strong(none, this)) {
    throw std::logic_error("a probe sink is attached already");
  }
  for (const Probe probe : probes_) __atomic_fetch_add(semaphore_of(probe), 1, __ATOMIC_RELAXED);
}

ProbeAttachment::~ProbeAttachment() {
  for (const Probe probe : probes_) __atomic_fetch_sub(semaphore_of(probe), 1, __ATOMIC_RELAXED);
  place_for(probes_).store(nullptr);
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
