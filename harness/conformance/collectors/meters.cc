#include "harness/conformance/collectors/meters.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "runtime/base/affinity.h"
#include "runtime/base/clock.h"
#include "runtime/base/integers.h"
#include "runtime/base/kernel_files.h"
#include "runtime/base/strings.h"
#include "workloads/fibers/sanitizers.h"

namespace tare::conformance::collectors {
namespace {

std::uint64_t resident_bytes() {
#if defined(TARE_ASAN) || defined(TARE_TSAN)
  skip("a sanitizer's memory can't be told from the heap's");
#endif
  const Strings pages = split(kernel_text("/proc/self/statm"), ' ');  // Mapped, resident...
  if (pages.size() < 2) skip("/proc/self/statm doesn't give the process's resident size");
  return parse_integer(pages[1]).value() * static_cast<std::uint64_t>(getpagesize());
}

}  // namespace

ProbeListener::ProbeListener(FunctionRef<void(const ProbeHit&)> on_hit) : on_hit_(on_hit) {
#ifndef TARE_NO_PROBES
  attachment_.emplace(
      [](void* self, const ProbeHit& hit) noexcept {
        static_cast<ProbeListener*>(self)->on_hit_(hit);
      },
      this);
#endif
}

CycleWork measure_cycle(Fixture& fixture, AnyHeap& heap) {
  CycleWork work;
  const auto add_pause = [&](std::uint64_t ns) {
    work.paused_ns += ns;
    work.longest_pause_ns = std::max(work.longest_pause_ns, ns);
  };
  std::mutex mutex;
  std::optional<std::uint64_t> pause_began_ns;
  const auto on_probe = [&](const ProbeHit& hit) {
    if (hit.probe != Probe::gc__pause__begin && hit.probe != Probe::gc__pause__end) return;
    const std::lock_guard lock(mutex);
    if (hit.probe == Probe::gc__pause__begin) {
      pause_began_ns = process_cpu_ns();
    } else if (pause_began_ns) {
      add_pause(process_cpu_ns() - *pause_began_ns);
    }
  };
  const std::size_t earlier_pauses = fixture.world.pauses().size();
  {
    const ProbeListener listener(on_probe);
    const std::uint64_t began_ns = process_cpu_ns();
    heap.collect();
    work.total_ns = process_cpu_ns() - began_ns;
  }
  if (!pause_began_ns) {
    const std::vector<PauseRecord> pauses = fixture.world.pauses();
    for (const PauseRecord& pause : std::span(pauses).subspan(earlier_pauses)) {
      add_pause(pause.duration_ns);
    }
  }
  return work;
}

Footprint::Footprint() : start_bytes_(resident_bytes()) {}

std::uint64_t Footprint::growth_bytes() const {
  return std::max(resident_bytes(), start_bytes_) - start_bytes_;
}

void confine_to_one_cpu() {
  if (!pin_to_cpu(std::max(sched_getcpu(), 0))) skip("the process can't choose its CPUs");
}

}  // namespace tare::conformance::collectors
