// The forms of a counter's name. Each gives nothing for a name that is not of its form, and throws
// UsageError for one that is but is wrong. None takes perf's modifiers.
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

// Adds `event` as `pmu` has to be asked for it, and says what that means for the counter.
void add_event_of(const Pmu& pmu, KernelEvent event, const Host& host, Encoding& counter);

// Whether it is a software event that user space never causes by itself, as a context switch is.
bool is_kernels_own(const KernelEvent& event);

// For events that happen only in the kernel, and for PMUs that can't tell it from user space.
inline constexpr Modifiers kEveryLevel{.kernel = true, .hypervisor = true};

}  // namespace tare::counters
