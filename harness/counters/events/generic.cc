// The events that the kernel names alike on every CPU, and raw codes.
#include <fmt/core.h>
#include <linux/perf_event.h>

#include "harness/counters/events/encoders.h"
#include "runtime/base/integers.h"
#include "runtime/base/kernel_files.h"

namespace tare::counters {
namespace {

// Where a generic event's config names the core PMU that is to count it.
constexpr unsigned kPmuTypeShift = 32;

struct GenericEvent {
  std::string name;
  std::uint32_t type;
  std::uint64_t config;
};

constexpr std::uint64_t cache_config(std::uint64_t cache, std::uint64_t operation, bool misses) {
  return cache | operation << 8 | std::uint64_t{misses} << 16;
}

std::vector<GenericEvent> list_generic_events() {
  // Each list is in the order of the kernel's enumeration. A '|' separates an event's names.
  const Strings hardware{"cycles|cpu-cycles",
                         "instructions",
                         "cache-references",
                         "cache-misses|cache_misses",
                         "branches|branch-instructions",
                         "branch-misses",
                         "bus-cycles",
                         "stalled-cycles-frontend|idle-cycles-frontend",
                         "stalled-cycles-backend|idle-cycles-backend",
                         "ref-cycles"};
  const Strings software{"cpu-clock",
                         "task-clock",
                         "page-faults|faults|page_faults",
                         "context-switches|cs",
                         "cpu-migrations|migrations",
                         "minor-faults",
                         "major-faults",
                         "alignment-faults",
                         "emulation-faults",
                         "dummy",
                         "bpf-output",
                         "cgroup-switches"};
  const Strings caches{"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
  const Strings operations{"loads|load-misses", "stores|store-misses",
                           "prefetches|prefetch-misses"};

  std::vector<GenericEvent> events;
  const auto add_all = [&](const Strings& list, std::uint32_t type) {
    for (std::size_t config = 0; config < list.size(); ++config) {
      for (std::string& name : pieces_of(list[config], '|')) {
        events.push_back({std::move(name), type, config});
      }
    }
  };
  add_all(hardware, PERF_TYPE_HARDWARE);
  add_all(software, PERF_TYPE_SOFTWARE);
  for (std::size_t cache = 0; cache < caches.size(); ++cache) {
    for (std::size_t operation = 0; operation < operations.size(); ++operation) {
      for (const std::string& word : pieces_of(operations[operation], '|')) {
        events.push_back({fmt::format("{}-{}", caches[cache], word), PERF_TYPE_HW_CACHE,
                          cache_config(cache, operation, word.ends_with("misses"))});
      }
    }
  }
  events.push_back({"l1d_misses", PERF_TYPE_HW_CACHE,
                    cache_config(PERF_COUNT_HW_CACHE_L1D, PERF_COUNT_HW_CACHE_OP_READ, true)});
  return events;
}

std::optional<KernelEvent> find_generic_event(std::string_view name) {
  static const std::vector<GenericEvent> kEvents = list_generic_events();
  for (const GenericEvent& event : kEvents) {
    if (event.name == name) return KernelEvent{event.type, event.config};
  }
  if (!name.starts_with('r')) return std::nullopt;
  name.remove_prefix(name.starts_with("r0x") ? 3 : 1);
  const auto code = parse_integer(name, 16);
  return code ? std::optional(KernelEvent{PERF_TYPE_RAW, *code}) : std::nullopt;
}

Encoding software_counter(const KernelEvent& event) {
  Encoding counter{.events = {event}};
  if (event.config == PERF_COUNT_SW_CPU_CLOCK || event.config == PERF_COUNT_SW_TASK_CLOCK) {
    counter.unit = "ns";
  }
  if (is_kernel_only_software_event(event)) counter.modifiers = kEveryLevel;
  return counter;
}

bool is_caused_by_liveness_test(const KernelEvent& event) {
  if (event.type != PERF_TYPE_HW_CACHE) return event.type == PERF_TYPE_HARDWARE;
  const std::uint64_t cache = event.config & 0xff;
  return (event.config >> 8 & 0xff) == PERF_COUNT_HW_CACHE_OP_READ &&
         (cache == PERF_COUNT_HW_CACHE_L1D || cache == PERF_COUNT_HW_CACHE_LL ||
          cache == PERF_COUNT_HW_CACHE_DTLB || cache == PERF_COUNT_HW_CACHE_BPU);
}

std::string name_of_cache_misses(const Pmu& core) {
  const std::string terms = kernel_text(core.folder + "/events/cache-misses");
  return "perf's cache-misses" +
         (terms.empty() ? "" : fmt::format(", here {}/{}/", core.name, terms));
}

}  // namespace

bool is_kernel_only_software_event(const KernelEvent& event) {
  return event.type == PERF_TYPE_SOFTWARE && (event.config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                              event.config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                                              event.config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

Encoding encode_generic_event(const KernelEvent& event, const Host& host, const Pmu* only) {
  if (event.type == PERF_TYPE_SOFTWARE) return software_counter(event);
  Encoding counter{.is_hardware = true, .is_testable = is_caused_by_liveness_test(event)};
  const bool is_hybrid = host.cores().size() > 1;
  const std::vector<const Pmu*> cores = only != nullptr ? std::vector{only} : host.usable_cores();
  if (cores.empty()) {
    counter.events = {event};  // Try the event anyway: a container may be hiding sysfs.
    counter.unavailable = kNoPmu;
    return counter;
  }
  Strings summed;
  Strings meanings;
  for (const Pmu* core : cores) {
    KernelEvent own = event;
    if (event.type == PERF_TYPE_RAW) {
      own.type = core->type;
    } else if (is_hybrid) {
      own.config |= std::uint64_t{core->type} << kPmuTypeShift;
    }
    add_event_of(*core, own, host, counter);
    summed.push_back(core->name);
    add_once(meanings, cache_event_title(*core, event, host));
  }
  counter.meaning = join(meanings, " and ");
  if (only != nullptr) return counter;

  Strings notes;
  if (event.type == PERF_TYPE_HARDWARE && event.config == PERF_COUNT_HW_CACHE_MISSES) {
    notes.push_back(name_of_cache_misses(*cores.front()));
  }
  if (is_hybrid) {
    notes.push_back((summed.size() > 1 ? "opened on each of " : "opened on ") + join(summed));
  }
  counter.scope = Encoding::Scope::kThreads;
  counter.note = join(notes, "; ");
  if (event.type == PERF_TYPE_HW_CACHE && (event.config & 0xff) == PERF_COUNT_HW_CACHE_LL &&
      host.is_amd()) {
    counter.unavailable =
        "AMD Zen has no generic last-level event: cache_misses counts L2's, and amd_l3/.../ the "
        "whole system's L3";
  }
  return counter;
}

std::optional<Encoding> encode_generic(std::string_view name, const Host& host, const Pmu* only) {
  const std::optional<KernelEvent> event = find_generic_event(name);
  if (!event || (only != nullptr && event->type == PERF_TYPE_SOFTWARE)) return std::nullopt;
  Encoding counter = encode_generic_event(*event, host, only);
  if (name == "l1d_misses") counter.note = join_notes("perf's L1-dcache-load-misses", counter.note);
  return counter;
}

Strings generic_names() {
  Strings names;
  for (GenericEvent& event : list_generic_events()) names.push_back(std::move(event.name));
  return names;
}

}  // namespace tare::counters
