// One encoder for each form that a counter's name can take. Each returns nothing for a name of
// another form, and throws UsageError for a wrong name of its own form. The caller has already
// removed perf's modifiers.
#pragma once

#include <optional>

#include "harness/counters/events/encoding.h"

namespace tare::counters {

// "cycles", "L1-dcache-load-misses", "r20d1". With `only`, for that core PMU alone.
std::optional<Encoding> encode_generic(std::string_view name, const Host& host,
                                       const Pmu* only = nullptr);
Encoding encode_generic_event(const KernelEvent& event, const Host& host,
                              const Pmu* only = nullptr);
Strings generic_names();
// A title for perf's cache-misses or L1-dcache-load-misses on that core PMU; empty for any other
// event. Two machines' counts can be compared only if their titles are equal.
std::string cache_event_title(const Pmu& core, const KernelEvent& event, const Host& host);

// "cpu/event=0xd1,umask=0x20/", "power/energy-pkg/".
std::optional<Encoding> encode_terms(std::string_view name, const Host& host);

// "MEM_LOAD_RETIRED:L3_MISS:c=1".
std::optional<Encoding> encode_libpfm(const std::string& name, const Host& host);
// Every event that libpfm4 knows on this CPU, alone and with each unit mask.
Strings libpfm_names();
bool is_libpfm_event(const std::string& name);
// What libpfm4 calls this CPU's core PMU; empty if it has no table for it.
std::string libpfm_core_model();

// "mem:0x1000/8:w", "kprobe:vfs_read", "uprobe:/lib/libc.so.6:malloc".
std::optional<Encoding> encode_hook(std::string_view name, const Host& host);
// "sched:sched_switch". Where tracefs can't be read, every name of that form is taken.
std::optional<Encoding> encode_tracepoint(std::string_view name, const Host& host);

// A number within a name: "32" or "0x20".
std::optional<std::uint64_t> parse_decimal_or_hex(std::string_view text);

// Adds `event` to the counter, once for each CPU that `pmu` is read on, and sets the counter's
// scope and note to match.
void add_event_of(const Pmu& pmu, KernelEvent event, const Host& host, Encoding& counter);

// A context switch, say: it would read 0 if only user space were counted.
bool is_kernel_only_software_event(const KernelEvent& event);

// For events that happen only in the kernel, and for PMUs that can't tell it from user space.
inline constexpr Modifiers kEveryLevel{.kernel = true, .hypervisor = true};

}  // namespace tare::counters
