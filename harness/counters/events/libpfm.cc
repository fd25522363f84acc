// The names in each CPU maker's manuals, through libpfm4's tables.
#include <fmt/core.h>
#include <perfmon/pfmlib_perf_event.h>

#include "harness/counters/events/encoders.h"

namespace tare::counters {
namespace {

// The PMUs that libpfm4 has detected, or that LIBPFM_FORCE_PMU names.
std::vector<pfm_pmu_info_t> libpfm_tables() {
  std::vector<pfm_pmu_info_t> tables;
  if (pfm_initialize() != PFM_SUCCESS) return tables;
  for (int pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; ++pmu) {
    pfm_pmu_info_t table{};
    table.size = sizeof table;
    if (pfm_get_pmu_info(static_cast<pfm_pmu_t>(pmu), &table) == PFM_SUCCESS && table.is_present) {
      tables.push_back(table);
    }
  }
  return tables;
}

void add_libpfm_event(int index, Strings& names) {
  pfm_event_info_t event{};
  event.size = sizeof event;
  if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS) return;
  names.emplace_back(event.name);
  for (int at = 0; at < event.nattrs; ++at) {
    pfm_event_attr_info_t attribute{};
    attribute.size = sizeof attribute;
    if (pfm_get_event_attr_info(index, at, PFM_OS_NONE, &attribute) == PFM_SUCCESS &&
        attribute.type == PFM_ATTR_UMASK) {
      names.push_back(fmt::format("{}:{}", event.name, attribute.name));
    }
  }
}

}  // namespace

std::optional<Encoding> encode_libpfm(const std::string& name, const Host& host) {
  if (name.empty() || pfm_initialize() != PFM_SUCCESS) return std::nullopt;
  const auto encode = [&](int default_levels, perf_event_attr& attributes) {
    attributes = {};
    attributes.size = sizeof attributes;
    pfm_perf_encode_arg_t request{.attr = &attributes, .size = sizeof request};
    return pfm_get_os_event_encoding(name.c_str(), default_levels, PFM_OS_PERF_EVENT, &request);
  };
  perf_event_attr attributes;
  // User space only, unless the name says otherwise: that needs no privilege.
  if (encode(PFM_PLM3, attributes) != PFM_SUCCESS) return std::nullopt;
  const bool is_software = attributes.type == PERF_TYPE_SOFTWARE;
  if (attributes.type == PERF_TYPE_TRACEPOINT ||
      is_kernel_only_software_event({attributes.type, attributes.config})) {
    encode(PFM_PLM0 | PFM_PLM3, attributes);  // In user space alone these would always read 0.
  }
  const KernelEvent event{attributes.type, attributes.config, attributes.config1,
                          attributes.config2};
  Encoding counter{.is_hardware = !is_software && event.type != PERF_TYPE_TRACEPOINT};
  if (event.type == PERF_TYPE_HARDWARE || event.type == PERF_TYPE_HW_CACHE || is_software) {
    counter = encode_generic_event(event, host);
  } else {
    for (const Pmu& pmu : host.pmus) {
      if (pmu.type == event.type) add_event_of(pmu, event, host, counter);
    }
  }
  if (counter.events.empty()) {
    counter.events = {event};
    if (counter.is_hardware && host.cores().empty()) counter.unavailable = kNoPmu;
  }
  counter.modifiers = counter.scope == Encoding::Scope::kSystem
                          ? kEveryLevel
                          : Modifiers{.user = attributes.exclude_user == 0,
                                      .kernel = attributes.exclude_kernel == 0,
                                      .hypervisor = attributes.exclude_hv == 0,
                                      .exclusive = attributes.exclusive != 0};
  return counter;
}

Strings libpfm_names() {
  Strings names;
  for (const pfm_pmu_info_t& table : libpfm_tables()) {
    if (table.type == PFM_PMU_TYPE_OS_GENERIC) continue;  // It repeats perf's names in capitals.
    for (int index = table.first_event; index != -1; index = pfm_get_event_next(index)) {
      add_libpfm_event(index, names);
    }
  }
  return names;
}

bool is_libpfm_event(const std::string& name) {
  return pfm_initialize() == PFM_SUCCESS && pfm_find_event(name.c_str()) >= 0;
}

std::string libpfm_core_model() {
  for (const pfm_pmu_info_t& table : libpfm_tables()) {
    // The architectural table fits any Intel CPU.
    if (table.type == PFM_PMU_TYPE_CORE && table.pmu != PFM_PMU_INTEL_X86_ARCH) return table.desc;
  }
  return {};
}

}  // namespace tare::counters
