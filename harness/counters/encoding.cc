#include "harness/counters/encoding.h"

#include <fmt/core.h>
#include <perfmon/pfmlib_perf_event.h>

#include <array>

#include "runtime/base/errors.h"

namespace tare::counters {
namespace {

struct Alias {
  std::string_view name;
  const char* libpfm_name;
  const char* note;
};

constexpr std::array<Alias, 5> kAliases{{
    {"cache_misses", "perf::PERF_COUNT_HW_CACHE_MISSES",
     "perf's cache-misses: last-level misses on Intel, L2 misses on AMD Zen"},
    {"l1d_misses", "perf::PERF_COUNT_HW_CACHE_L1D:READ:MISS", "perf's L1-dcache-load-misses"},
    {"instructions", "perf::PERF_COUNT_HW_INSTRUCTIONS", ""},
    {"cycles", "perf::PERF_COUNT_HW_CPU_CYCLES", ""},
    {"page_faults", "perf::PERF_COUNT_SW_PAGE_FAULTS", ""},
}};

}  // namespace

bool Encoding::needs_pmu() const noexcept {
  return type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_TRACEPOINT && type != PERF_TYPE_BREAKPOINT;
}

Encoding encode(const std::string& name) {
  static const int initialized = pfm_initialize();
  Alias alias{name, name.c_str(), ""};
  for (const Alias& known : kAliases) {
    if (known.name == name) alias = known;
  }
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  pfm_perf_encode_arg_t request{.attr = &attributes, .size = sizeof request};
  // User space only, unless the name says otherwise: that needs no privilege.
  const int error =
      initialized != PFM_SUCCESS
          ? initialized
          : pfm_get_os_event_encoding(alias.libpfm_name, PFM_PLM3, PFM_OS_PERF_EVENT, &request);
  if (error != PFM_SUCCESS) {
    throw UsageError(
        fmt::format("there is no counter '{}' (libpfm4: {})", name, pfm_strerror(error)),
        fmt::format("use any of {}, or an event that libpfm4 knows on this CPU", kDefaultNames));
  }
  return {.name = name,
          .note = alias.note,
          .type = attributes.type,
          .config = attributes.config,
          .config1 = attributes.config1,
          .config2 = attributes.config2,
          .counts_user = attributes.exclude_user == 0,
          .counts_kernel = attributes.exclude_kernel == 0};
}

}  // namespace tare::counters
