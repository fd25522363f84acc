#include "harness/machine/lacks.h"

#include <fmt/core.h>

#include "harness/counters/events/open.h"
#include "harness/counters/events/symbols.h"
#include "runtime/base/kernel_files.h"

namespace tare::machine {
namespace {

constexpr double kSlowClockNs = 100;  // A clock read with no system call takes 15 to 40 ns.
constexpr double kLoudNoiseNs = 1e6;

template <class T>
T fact_or_empty(const Facts& facts, std::string_view name) {
  const auto* fact = results::find(facts, name);
  return fact != nullptr ? std::get<T>(fact->value) : T{};
}

void add_counter_lacks(const MachineQuery& query, const Facts& facts, std::vector<Lack>& lacks) {
  counters::Host host = counters::Host::read(query.root);
  host.allowed_cpus = query.cpus;
  const auto refusal_of = [&](std::string_view name) {
    return counters::why_uncountable(counters::encode_all(name, host).at(0));
  };
  // A refusal reads "CAUSE: FIX".
  const auto add_if_refused = [&](const char* lack, const char* counter, const char* loss) {
    const std::string why = refusal_of(counter);
    if (why.empty()) return false;
    const std::size_t colon = why.rfind(": ");
    lacks.push_back({lack, fmt::format("{} ({})", loss, why.substr(0, colon)),
                     colon == std::string::npos ? "use another kernel" : why.substr(colon + 2)});
    return true;
  };

  if (host.cores().empty()) {
    const bool bare = fact_or_empty<std::string>(facts, "virtualisation") == "none";
    lacks.push_back(
        {"pmu", "there is no hardware PMU, so cache misses, instructions and cycles are null",
         fmt::format("pass --simulate; for real counts, {}",
                     bare ? "use a kernel that knows this CPU"
                          : "use bare metal, or a virtual machine with a virtual PMU")});
  }
  if (add_if_refused("perf_events", "page_faults", "no counter can be read")) return;
  if (!host.cores().empty()) {
    for (const std::string& name : split(counters::kDefaultNames, ',')) {
      add_if_refused(name.c_str(), name.c_str(), "this default counter is null");
    }
    if (kernel_text(query.root + "/proc/sys/kernel/nmi_watchdog") == "1") {
      lacks.push_back({"nmi_watchdog", "the watchdog holds one of the PMU's counters",
                       "sudo sysctl kernel.nmi_watchdog=0"});
    }
  }
  add_if_refused("kernel_counts", "page_faults:k", "only user space can be counted");
  if (host.tracepoints_folder().empty()) {
    lacks.push_back({"tracepoints", "tracefs isn't mounted, or this user can't read it",
                     counters::kTracefsFix});
  }
  for (const auto& [source, option] :
       {std::pair{"kprobe", "CONFIG_KPROBE_EVENTS"}, std::pair{"uprobe", "CONFIG_UPROBE_EVENTS"}}) {
    if (host.find(source) != nullptr) continue;
    lacks.push_back({fmt::format("{}s", source), fmt::format("this kernel has no {}s", source),
                     fmt::format("use one built with {}", option)});
  }
  if (host.find("uprobe") != nullptr) {
    // By offset, as tare may have been stripped.
    const std::string probe = fmt::format("uprobe:self:{}", counters::own_entry_offset());
    add_if_refused("probe_access", probe.c_str(), "no probe can be set");
  }
}

void add_timing_lacks(const MachineQuery& query, const Facts& facts, std::vector<Lack>& lacks) {
  if (const auto cost_ns = fact_or_empty<double>(facts, "clock_cost_ns"); cost_ns > kSlowClockNs) {
    const std::string folder = "/sys/devices/system/clocksource/clocksource0/";
    const bool has_tsc =
        contains(split(kernel_text(query.root + folder + "available_clocksource"), ' '), "tsc") &&
        fact_or_empty<std::string>(facts, "clock_source") != "tsc";
    lacks.push_back(
        {"clock", fmt::format("reading the clock takes {:.0f} ns, which every event pays", cost_ns),
         has_tsc ? fmt::format("echo tsc | sudo tee {}current_clocksource", folder)
                 : "compare the tracers that have coarse clocks, or use another machine"});
  }
  if (const auto quota = fact_or_empty<double>(facts, "cpu_quota");
      quota > 0 && quota < static_cast<double>(query.cpus.size())) {
    lacks.push_back(
        {"cpu_quota",
         fmt::format("a cgroup allows {:g} CPUs' worth of time, and stops a cell that uses more",
                     quota),
         "raise the quota, or give --cpus no more CPUs than it; with Docker, use --cpuset-cpus in "
         "place of --cpus"});
  }
  const auto governor = fact_or_empty<std::string>(facts, "governor");
  if (governor != "performance" && governor != "none") {
    lacks.push_back({"governor",
                     fmt::format("under {}, the CPUs' speed follows their load", governor),
                     "sudo cpupower frequency-set --governor performance"});
  }
  if (fact_or_empty<std::string>(facts, "smt") == "on") {
    lacks.push_back({"smt", "threads may share a core, and so slow each other",
                     "give --cpus one CPU of each core (lscpu -e lists them), or: echo off | sudo "
                     "tee /sys/devices/system/cpu/smt/control"});
  }
  if (fact_or_empty<std::string>(facts, "rseq") != "registered") {
    lacks.push_back({"rseq", "without restartable sequences, compact is slower in CPU context",
                     "use Linux 4.18 and glibc 2.35 or later, with no glibc.pthread.rseq=0 in "
                     "GLIBC_TUNABLES"});
  }
  if (const auto noise_ns = fact_or_empty<double>(facts, "noise_max_ns"); noise_ns > kLoudNoiseNs) {
    lacks.push_back(
        {"noise",
         fmt::format("a thread that only read the clock stalled for {:.1f} ms, so a pause or stall "
                     "that long may be the machine's",
                     noise_ns / 1e6),
         "stop other work, or give --cpus CPUs that nothing else uses (isolcpus=); a shared "
         "virtual machine has no cure"});
  }
}

}  // namespace

std::vector<Lack> find_lacks(const MachineQuery& query, const Facts& facts) {
  std::vector<Lack> lacks;
  add_counter_lacks(query, facts, lacks);
  add_timing_lacks(query, facts, lacks);
  for (const launch::Unavailable& peer : query.missing_peers) {
    lacks.push_back({peer.name, fmt::format("this {} was not built", launch::noun_for(peer.kind)),
                     peer.install});
  }
  for (const Tool& tool : missing_tools()) {
    lacks.push_back({tool.program, fmt::format("it is not on PATH, and is for {}", tool.needed_for),
                     fmt::format("apt install {}", tool.package)});
  }
  return lacks;
}

}  // namespace tare::machine
