#include "harness/measure/conformance.h"

#include <fmt/core.h>

#include "reports/terminal/progress.h"

namespace tare::measure {

conform::PluginNames plugins_of(const Plan& plan) {
  conform::PluginNames names;
  for (const PlannedCell& planned : plan.cells) {
    if (planned.cell.status != results::Status::kOk || planned.users_command) continue;
    add_once(names.tracers, planned.cell.tracer);
    add_once(names.collectors, planned.cell.collector);
    add_once(names.probes, planned.cell.probes);
  }
  return names;
}

conform::Checks check_before_timing(const launch::Registry& registry, const Plan& plan,
                                    const Job& job) {
  conform::Checks checks =
      conform::check_plugins(registry, job.plugins_to_check.value_or(plugins_of(plan)),
                             {.cpus = job.request.cpus, .use_cache = true});
  for (const results::ConformanceCheck& check : checks) {
    if (!check.breaks_promise()) continue;
    reports::print_notice(fmt::format("{} '{}' fails the check {}, which marks its scores\n  {}",
                                      check.kind, check.plugin, check.name, check.command));
  }
  return checks;
}

}  // namespace tare::measure
