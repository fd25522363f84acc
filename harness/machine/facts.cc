#include "harness/machine/facts.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/counters/events/encoders.h"
#include "harness/machine/timing.h"
#include "runtime/base/cgroup.h"
#include "runtime/base/kernel_files.h"
#include "runtime/base/paths.h"

#if __has_include(<sys/rseq.h>)
#include <sys/rseq.h>
#endif

namespace tare::machine {
namespace {

std::string list_or_none(const Strings& words) { return words.empty() ? "none" : join(words); }

std::string model_of(const counters::Pmu& core) {
  std::string model = kernel_text(core.folder + "/caps/pmu_name");  // Intel's have one.
  if (model.empty() && core.name == "cpu") model = counters::libpfm_core_model();
  if (core.name == "cpu") return model.empty() ? "unknown" : model;
  return fmt::format("{}{}{} on CPUs {}", model, model.empty() ? "" : " ", core.name,
                     core.core_cpus);
}

void add_pmu_facts(const MachineQuery& query, Facts& facts) {
  const counters::Host host = counters::Host::read(query.root);
  Strings sources;
  Strings models;
  for (const counters::Pmu& pmu : host.pmus) {
    sources.push_back(fmt::format("{} ({})", pmu.name, pmu.type));
    if (pmu.is_core) models.push_back(model_of(pmu));
  }
  facts.push_back({"event_sources", list_or_none(sources)});
  facts.push_back({"pmu_model", list_or_none(models)});
  if (const auto shape = models.empty() ? std::nullopt : pmu_shape(query.cpuid, host.is_amd())) {
    facts.push_back({"pmu_general_counters", static_cast<double>(shape->general_counters)});
    facts.push_back({"pmu_fixed_counters", static_cast<double>(shape->fixed_counters)});
    facts.push_back({"pmu_counter_bits", static_cast<double>(shape->width_bits)});
  }
  if (const auto level = host.paranoid_level()) {
    facts.push_back({"perf_event_paranoid", static_cast<double>(*level)});
  }
}

std::string governors_of(const MachineQuery& query) {
  Strings governors;
  for (const unsigned cpu : query.cpus) {
    const std::string governor = kernel_text(
        fmt::format("{}/sys/devices/system/cpu/cpu{}/cpufreq/scaling_governor", query.root, cpu));
    if (!governor.empty()) add_once(governors, governor);
  }
  return list_or_none(governors);
}

std::string smt_state(const MachineQuery& query) {
  const std::string folder = query.root + "/sys/devices/system/cpu/smt/";
  const std::string active = kernel_text(folder + "active");
  if (active.empty()) return "unknown";
  if (active == "1") return "on";
  return kernel_text(folder + "control").starts_with("not") ? "none" : "off";
}

// The file lists the modes, with the chosen one in brackets: "always [madvise] never".
std::string huge_page_mode(const MachineQuery& query) {
  const std::string modes = kernel_text(query.root + "/sys/kernel/mm/transparent_hugepage/enabled");
  const std::size_t open = modes.find('[');
  if (open == std::string::npos) return "none";
  // A service manager or a container may have switched them off, and subjects would inherit that.
  if (number_in_file(query.root + "/proc/self/status", "THP_enabled:") == 0U) return "never";
  return modes.substr(open + 1, modes.find(']') - open - 1);
}

std::string virtualisation_of(const MachineQuery& query) {
  Strings layers;
  std::string hypervisor = hypervisor_name(query.cpuid);
  if (hypervisor.empty()) hypervisor = kernel_text(query.root + "/sys/hypervisor/type");
  if (!hypervisor.empty()) layers.push_back(hypervisor);
  if (counters::Host{query.root}.is_in_container()) layers.emplace_back("container");
  // Only x86 says for sure that there is no hypervisor.
  return layers.empty() && query.cpuid(1).eax == 0 ? "unknown" : list_or_none(layers);
}

const char* rseq_state() {
#if __has_include(<sys/rseq.h>)
  if (__rseq_size > 0) return "registered";
#endif
  return "not registered";
}

}  // namespace

std::vector<Tool> missing_tools() {
  std::vector<Tool> tools{{"valgrind", "--simulate", "valgrind"},
                          {"gnuplot", "the report's plots", "gnuplot-nox"},
                          {"bpftrace", "--probes bpftrace", "bpftrace"},
                          {"babeltrace2", "reading CTF traces", "babeltrace2"},
                          {"perf", "checking the counters against perf stat", "linux-perf"}};
  std::erase_if(tools, [](const Tool& tool) { return !find_program(tool.program).empty(); });
  return tools;
}

void add_measuring_facts(const MachineQuery& query, Facts& facts) {
  facts.push_back({"governor", governors_of(query)});
  facts.push_back({"smt", smt_state(query)});
  facts.push_back({"huge_pages", huge_page_mode(query)});
  facts.push_back({"virtualisation", virtualisation_of(query)});
  facts.push_back({"rseq", rseq_state()});
  const std::string clock =
      kernel_text(query.root + "/sys/devices/system/clocksource/clocksource0/current_clocksource");
  if (!clock.empty()) facts.push_back({"clock_source", clock});
  facts.push_back({"clock_cost_ns", measure_clock_cost_ns()});
  // More busy threads than the quota allows would measure their own throttling.
  std::vector<unsigned> watched = query.cpus;
  watched.resize(std::min<std::size_t>(watched.size(), usable_cpu_count(query.root)));
  const std::uint64_t noise_ns = measure_noise_max_ns(watched, query.noise_window_ns);
  facts.push_back({"noise_max_ns", static_cast<double>(noise_ns)});
  facts.push_back({"noise_window_ns", static_cast<double>(query.noise_window_ns)});
  add_pmu_facts(query, facts);
  Strings peers;
  for (const launch::Unavailable& peer : query.missing_peers) add_once(peers, peer.name);
  facts.push_back({"missing_peers", list_or_none(peers)});
  Strings tools;
  for (const Tool& tool : missing_tools()) tools.emplace_back(tool.program);
  facts.push_back({"missing_tools", list_or_none(tools)});
}

}  // namespace tare::machine
