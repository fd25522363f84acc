#include "harness/machine/machine.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>

#include "harness/launch/process.h"
#include "harness/launch/version.h"
#include "harness/machine/cpu_model.h"
#include "runtime/base/affinity.h"
#include "runtime/base/cgroup.h"
#include "runtime/base/cpu_list.h"
#include "runtime/base/kernel_files.h"
#include "runtime/base/units.h"

namespace tare::machine {
namespace {

// The commit of the repository that tare is run in; empty if that is tare's own.
std::string project_commit() {
  if (const char* given = std::getenv("TARE_COMMIT")) return given;
  const std::string git = find_program("git");
  if (git.empty()) return {};
  const launch::LaunchResult ended = launch::run_process(
      {.command = {git, "rev-parse", "--short=12", "HEAD"}, .timeout_s = 10}, ScratchFolder());
  const std::string commit(trim(ended.output));
  const bool is_tares = *launch::kCommit != '\0' &&
                        commit.substr(0, 7) == std::string_view(launch::kCommit).substr(0, 7);
  return ended.exit_code == 0 && !is_tares ? commit : "";
}

}  // namespace

std::vector<unsigned> usable_cpus(const std::vector<unsigned>& chosen) {
  const std::vector<unsigned> allowed = allowed_cpus();
  for (const unsigned cpu : chosen) {
    if (std::ranges::binary_search(allowed, cpu)) continue;
    throw UsageError(fmt::format("--cpus names CPU {}, which tare may not use here", cpu),
                     "choose from: " + format_cpu_list(allowed));
  }
  return chosen.empty() ? allowed : chosen;
}

Facts describe_machine(const MachineQuery& query) {
  const std::vector<unsigned>& cpus = query.cpus;
  utsname system{};
  uname(&system);
  const std::string model = cpu_model_in(kernel_text(query.root + "/proc/cpuinfo"), cpus);
  Facts facts;
  if (!model.empty()) facts.push_back({"cpu_model", model});
  facts.push_back({"architecture", system.machine});
  facts.push_back({"cpu_count", static_cast<double>(cpus.size())});
  facts.push_back({"cpus", format_cpu_list(cpus)});
  if (const auto quota = cgroup_cpu_quota(query.root)) facts.push_back({"cpu_quota", *quota});
  if (const auto kib = number_in_file(query.root + "/proc/meminfo", "MemTotal:")) {
    facts.push_back({"memory_bytes", static_cast<double>(*kib * kKiB)});
  }
  if (const auto limit = cgroup_memory_limit_bytes(query.root)) {
    facts.push_back({"memory_limit_bytes", static_cast<double>(*limit)});
  }
  facts.push_back({"kernel", fmt::format("{} {}", system.sysname, system.release)});
  for (unsigned index = 0; !cpus.empty(); ++index) {
    const auto cache =
        fmt::format("{}/sys/devices/system/cpu/cpu{}/cache/index{}/", query.root, cpus[0], index);
    const auto bytes = parse_bytes(kernel_text(cache + "size"));
    if (!bytes) break;
    const std::string type = kernel_text(cache + "type");
    const char* side = type == "Data" ? "d" : type == "Instruction" ? "i" : "";
    const std::string name = fmt::format("l{}{}_cache_bytes", kernel_text(cache + "level"), side);
    if (results::find(facts, name) == nullptr) facts.push_back({name, static_cast<double>(*bytes)});
  }
  add_measuring_facts(query, facts);
  return facts;
}

Facts describe_build(const std::vector<const launch::Subject*>& subjects) {
  Strings compilers;
  Strings flags;
  for (const launch::Subject* subject : subjects) {
    const launch::Description* description = subject->description();
    if (description == nullptr || description->compiler.empty()) continue;
    add_once(compilers, description->compiler);
    if (!description->flags.empty()) add_once(flags, description->flags);
  }
  Facts build{{"version", launch::kVersion}};
  if (*launch::kCommit != '\0') build.push_back({"commit", launch::kCommit});
  if (std::string commit = project_commit(); !commit.empty())
    build.push_back({"project_commit", std::move(commit)});
  if (!compilers.empty()) {
    build.push_back({"compiler", join(compilers, "; ")});
    build.push_back({"flags", join(flags, "; ")});
  }
  return build;
}

}  // namespace tare::machine
