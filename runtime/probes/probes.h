// USDT probes under the provider `tare`.
//
// Each probe has a semaphore, which the kernel raises for an attached tool and ProbeAttachment
// raises for a sink in this process. An idle probe therefore costs a comparison and an untaken
// branch, and its arguments are not computed. The USDT site itself is out of line, in probes.cc.
// With TARE_NO_PROBES, which CMake's TARE_PROBES=OFF defines, there is neither.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/base/cpu.h"
#include "runtime/probes/list.h"

// TARE_PROBE(rt__run__task, task_id);
#define TARE_PROBE(name, ...)                                                 \
  do {                                                                        \
    if (::tare::probe_sites::is_raised(tare_##name##_semaphore)) [[unlikely]] \
      ::tare::probe_sites::name(__VA_ARGS__);                                 \
  } while (false)

// <sys/sdt.h> fixes the semaphores' names and type. They are hidden so that position-independent
// code reads them directly, and not through the global offset table.
#define TARE_DECLARE_SEMAPHORE(name, arity) \
  extern "C" [[gnu::visibility("hidden")]] unsigned short tare_##name##_semaphore;
TARE_PROBE_LIST(TARE_DECLARE_SEMAPHORE)
#undef TARE_DECLARE_SEMAPHORE

namespace tare {

#define TARE_PROBE_ENUMERATOR(name, arity) name,
enum class Probe : std::uint8_t { TARE_PROBE_LIST(TARE_PROBE_ENUMERATOR) };
#undef TARE_PROBE_ENUMERATOR

#define TARE_PROBE_NAME(name, arity) std::string_view(#name),
inline constexpr std::array kProbeNames{TARE_PROBE_LIST(TARE_PROBE_NAME)};
#undef TARE_PROBE_NAME

struct ProbeHit {
  Probe probe;
  std::array<std::uint64_t, 2> arguments;  // Unused arguments are 0.
};

#ifdef TARE_NO_PROBES
inline constexpr bool kHasProbes = false;
#else
inline constexpr bool kHasProbes = true;
#endif

// Throws UsageError if the probes are compiled out.
void require_probes();

// Sends probe hits to `on_hit`, on the thread that hit them, for as long as it lives. The
// destructor waits for calls in progress. At most one of each kind exists at a time.
class ProbeAttachment {
 public:
  using Callback = void (*)(void* sink, const ProbeHit& hit) noexcept;

  // A sink, which hears every probe.
  ProbeAttachment(Callback on_hit, void* sink);
  // A meter, which leaves all but `probes` idle. It may hear others that someone else has raised.
  ProbeAttachment(Callback on_hit, void* sink, std::span<const Probe> probes);
  ~ProbeAttachment();
  ProbeAttachment(const ProbeAttachment&) = delete;
  ProbeAttachment& operator=(const ProbeAttachment&) = delete;

  void deliver(const ProbeHit& hit) const noexcept { on_hit_(sink_, hit); }

 private:
  Callback on_hit_;
  void* sink_;
  std::span<const Probe> probes_;
};

namespace probe_sites {

[[gnu::always_inline]] inline bool is_raised(
    [[maybe_unused]] const unsigned short& semaphore) noexcept {
#if defined(TARE_NO_PROBES)
  return false;
#elif defined(TARE_X86_64)
  // In assembly, because GCC gives an atomic load an instruction and a register of its own, and
  // treats it as a barrier.
  bool raised = false;
  asm volatile("cmpw $0, %1" : "=@ccne"(raised) : "m"(semaphore));
  return raised;
#else
  return __atomic_load_n(&semaphore, __ATOMIC_RELAXED) != 0;
#endif
}

#define TARE_PROBE_PARAMETERS_0
#define TARE_PROBE_PARAMETERS_1 std::uint64_t first
#define TARE_PROBE_PARAMETERS_2 std::uint64_t first, std::uint64_t second
#define TARE_DECLARE_SITE(name, arity) \
  [[gnu::cold]] void name(TARE_PROBE_PARAMETERS_##arity) noexcept;
TARE_PROBE_LIST(TARE_DECLARE_SITE)
#undef TARE_DECLARE_SITE

}  // namespace probe_sites
}  // namespace tare
