#include "harness/conform/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "harness/conform/listing.h"
#include "harness/conformance/verdict.h"
#include "harness/launch/inventory.h"
#include "runtime/base/regex.h"

namespace tare::conform {
namespace {

using results::CheckResult;

struct Kind {
  const char* name;
  Strings PluginNames::* names;
};
constexpr std::array<Kind, 3> kKinds{{{"tracer", &PluginNames::tracers},
                                      {"collector", &PluginNames::collectors},
                                      {"probes", &PluginNames::probes}}};

Strings matches_among(Strings names, const std::string& pattern) {
  const Regex regex(pattern, fmt::format("--check '{}' is no regular expression", pattern),
                    "`tare conform --list` shows the checks' names");
  std::erase_if(names, [&](const std::string& name) { return !regex.matches_all_of(name); });
  return names;
}

// Drops the checks that match no pattern. Rows that report on a whole plug-in, which have no
// requirement, are always kept.
void keep_chosen_checks(std::vector<PlannedCheck>& plan, const Strings& patterns) {
  Strings names;
  bool some_unlisted = false;
  for (const PlannedCheck& planned : plan) {
    if (!planned.check.requirement.empty()) add_once(names, planned.check.name);
    some_unlisted = some_unlisted || planned.check.result == CheckResult::kFail;
  }
  Strings chosen;
  for (const std::string& pattern : patterns) {
    const Strings matching = matches_among(names, pattern);
    // A program that failed to list its checks may have the one that was asked for.
    if (matching.empty() && !some_unlisted) throw unknown_name("", "check", pattern, names);
    chosen.insert(chosen.end(), matching.begin(), matching.end());
  }
  std::erase_if(plan, [&](const PlannedCheck& planned) {
    return !planned.check.requirement.empty() && !contains(chosen, planned.check.name);
  });
}

void add_checks(const ListedPlugin& plugin, const std::string& program, const Options& options,
                std::vector<PlannedCheck>& plan) {
  for (const ListedCheck& listed : plugin.checks) {
    const Strings missing = conformance::missing_promises(listed.promises, plugin.promises);
    PlannedCheck planned{.check = {.kind = plugin.kind,
                                   .plugin = plugin.name,
                                   .name = listed.name,
                                   .requirement = listed.requirement,
                                   .promises = listed.promises,
                                   .promised = missing.empty(),
                                   .seed = options.seed},
                         .time_limit_s = options.time_limit_s.value_or(listed.time_limit_s)};
    if (missing.empty() || options.all) {
      planned.program = program;
    } else {
      planned.check.result = CheckResult::kNotPromised;
      planned.check.detail = "it does not promise " + join(missing);
    }
    plan.push_back(std::move(planned));
  }
}

results::ConformanceCheck without_program(const launch::Registry& registry, const Kind& kind,
                                          const std::string& name) {
  if (kind.names == &PluginNames::collectors && registry.is_foreign(name)) {
    return {kind.name, name, "suite", CheckResult::kSkipped, kForeign};
  }
  return {kind.name, name, "suite", CheckResult::kSkipped,
          "its manifest lists no conformance program for it"};
}

PluginNames built_plugins(const launch::Registry& registry) {
  PluginNames built{registry.tracers(), registry.collectors()};
  for (const Kind& kind : kKinds) {
    for (const auto& program : registry.conformance()) {
      if (program.kind == kind.name) add_once(built.*kind.names, program.name);
    }
  }
  return built;
}

}  // namespace

std::vector<PlannedCheck> plan_checks(const launch::Registry& registry, const PluginNames& plugins,
                                      const Options& options) {
  std::vector<PlannedCheck> plan;
  std::map<std::string, Listing> listings;
  for (const Kind& kind : kKinds) {
    for (const std::string& name : plugins.*kind.names) {
      const auto* entry = registry.find_conformance(kind.name, name);
      if (entry == nullptr) {
        plan.push_back({without_program(registry, kind, name)});
        continue;
      }
      if (!listings.contains(entry->program)) {
        listings[entry->program] = ask_for_listing(entry->program);
      }
      const Listing& listing = listings[entry->program];
      const ListedPlugin* plugin = listing.find(kind.name, name);
      if (plugin != nullptr && !plugin->checks.empty()) {
        add_checks(*plugin, entry->program, options, plan);
        continue;
      }
      const std::string absent = entry->program + " lists no check of it; build it again";
      plan.push_back({{.kind = kind.name,
                       .plugin = name,
                       .name = "suite",
                       .result = CheckResult::kFail,
                       .detail = listing.fault.empty() ? absent : listing.fault,
                       .command = shell_line({entry->program, "--describe"})}});
    }
  }
  if (!options.checks.empty()) keep_chosen_checks(plan, options.checks);
  return plan;
}

PluginNames choose_plugins(const launch::Registry& registry, const PluginNames& asked) {
  PluginNames built = built_plugins(registry);
  if (asked.tracers.empty() && asked.collectors.empty() && asked.probes.empty()) return built;
  for (const Kind& kind : kKinds) {
    for (const std::string& name : asked.*kind.names) {
      if (contains(built.*kind.names, name)) continue;
      const launch::Unavailable* peer = registry.find_unavailable(kind.name, name);
      if (peer == nullptr)
        throw unknown_name("", launch::noun_for(kind.name), name, built.*kind.names);
      throw launch::unavailable_error(*peer);
    }
  }
  return asked;
}

}  // namespace tare::conform
