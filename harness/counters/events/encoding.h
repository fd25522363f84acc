// From counters' names to what perf_event_open needs. docs/metrics.md has the forms of a name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/counters/events/host.h"
#include "runtime/base/errors.h"

namespace tare::counters {

inline constexpr std::string_view kDefaultNames =
    "cache_misses,l1d_misses,instructions,cycles,page_faults";
inline constexpr std::size_t kMostCounters = 64;
// Appears in the note of a counter that some CPUs lack, and that may so cover only a part of the
// run.
inline constexpr std::string_view kNeverScaled = "is never scaled";

// Joins two notes with "; ", unless one is empty.
std::string join_notes(const std::string& first, const std::string& second);

// One call of perf_event_open.
struct KernelEvent {
  std::uint32_t type = 0;
  std::uint64_t config = 0;
  std::uint64_t config1 = 0;  // Also a breakpoint's address.
  std::uint64_t config2 = 0;  // Also a breakpoint's length, and a probe's offset.
  std::uint32_t breakpoint_type = 0;
  std::string probed;  // A kprobe's function, or a uprobe's file.
  int cpu = -1;
  // The PMU's name, if there are several kinds of core or the event is of the whole system. One of
  // the kernel's groups never spans two PMUs.
  std::string pmu;
};

// When an event counts, and how it takes its turn on the PMU.
struct Modifiers {
  bool user = true;
  bool kernel = false;
  bool hypervisor = false;
  bool host = true;
  bool guest = true;
  bool idle = true;
  bool pinned = false;
  bool exclusive = false;
  bool weak = false;       // If it doesn't fit its group, it counts alone.
  bool inherited = false;  // It also counts the threads and processes that its thread starts.
};

// One counter, which is the sum of its events.
struct Encoding {
  enum class Scope : std::uint8_t {
    kThreads,    // The events share each thread's time between them.
    kSomeCores,  // Likewise, but some CPUs have no event, so nothing is scaled.
    kSystem,     // Each event counts a part of the whole machine, all the time.
  };

  std::string name;
  std::vector<KernelEvent> events;  // Empty if the machine is known to lack them.
  Modifiers modifiers;
  Scope scope = Scope::kThreads;
  unsigned group = 0;  // Counters with the same number, other than 0, count at the same times.
  bool is_hardware = false;
  bool is_testable = false;  // test_liveness() is sure to cause its event.
  bool is_level = false;     // It reads a level, such as a temperature, and not a running total.
  double scale = 1;
  std::string unit = "count";
  // For a name whose meaning depends on the CPU, what it counts here: "L2 misses".
  std::string meaning;
  std::string note;         // Which event stands for the name, and whom it counts.
  std::string unavailable;  // The reason to give if it can't be opened, in place of the kernel's.

  void add_note(const std::string& more) { note = join_notes(note, more); }
  // The start of its metrics' notes, from which reports read the meaning. Empty if it has none.
  std::string meaning_note() const { return meaning.empty() ? "" : "event: " + meaning; }
};

// Throws UsageError for a name that is wrong. One that is right but that this machine can't count
// is no error.
std::vector<Encoding> encode_all(std::string_view list, const Host& host = Host::read());

}  // namespace tare::counters
