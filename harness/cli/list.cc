#include <fmt/core.h>

#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "reports/terminal/progress.h"

namespace tare::cli {
namespace {

std::string entry_line(std::string_view name, std::string_view text) {
  return fmt::format("  {:<15} {}\n", name, text);
}

std::string parameter_lines(const std::vector<Parameter>& parameters) {
  std::string lines;
  for (const Parameter& parameter : parameters) {
    lines +=
        fmt::format("      {:<20} {}\n", parameter.name + "=" + parameter.value, parameter.help);
  }
  return lines;
}

std::string workload_section(const std::vector<launch::WorkloadDescription>& workloads) {
  std::string text = "Workloads (--workload), with the defaults of their parameters (--set)\n";
  for (const launch::WorkloadDescription& workload : workloads) {
    text += entry_line(workload.name, workload.summary);
    text += entry_line(
        "", fmt::format("{}; default tracer: {}", workload.family, workload.default_tracer));
    if (!workload.input.empty())
      text += fmt::format("      {:<20} {}\n", "--input FILE", workload.input);
    text += parameter_lines(workload.parameters);
  }
  return text;
}

// Those that the plug-in makes; --json shows the others too.
Strings promises_of(const launch::PluginDescription& plugin) {
  Strings made;
  for (const auto& [name, value] : plugin.promises) {
    if (const auto* number = std::get_if<double>(&value)) {
      made.push_back(fmt::format("{}={}", name, *number));
    } else if (const auto* text = std::get_if<std::string>(&value)) {
      made.push_back(fmt::format("{}={}", name, *text));
    } else if (std::get<bool>(value)) {
      made.push_back(name);
    }
  }
  return made;
}

std::string plugin_section(const launch::Registry& registry, std::string_view title,
                           std::string_view kind,
                           const std::vector<launch::PluginDescription>& plugins) {
  std::string text = fmt::format("\n{} (--{})\n", title, kind);
  for (const launch::PluginDescription& plugin : plugins) {
    text += entry_line(plugin.name, plugin.summary);
    if (!plugin.unavailable.empty()) text += entry_line("", "unavailable: " + plugin.unavailable);
    const Strings promises = promises_of(plugin);
    if (!promises.empty()) text += entry_line("", "promises: " + join(promises));
    Strings partners;
    for (const launch::Subject& subject : registry.subjects()) {
      if (kind == "collector" && subject.collector() == plugin.name)
        add_once(partners, subject.tracer());
    }
    if (!partners.empty()) text += entry_line("", "built with tracers: " + join(partners));
    text += parameter_lines(plugin.parameters);
  }
  for (const launch::Unavailable& peer : registry.unavailable()) {
    if (peer.kind == kind) text += entry_line(peer.name, "unavailable: " + peer.install);
  }
  return text;
}

Exit list(const Arguments& arguments) {
  const launch::Registry registry = launch::Registry::load();
  const launch::Inventory all = registry.inventory();
  print(arguments.json
            ? listing_json(registry, all)
            : without_controls(workload_section(all.workloads) +
                               plugin_section(registry, "Tracers", "tracer", all.tracers) +
                               plugin_section(registry, "Collectors", "collector", all.collectors) +
                               plugin_section(registry, "Probe sinks", "probes", all.probes)));
  for (const std::string& fault : all.faults) reports::print_notice(fault);
  return all.faults.empty() ? Exit::kFine : Exit::kFailed;
}

}  // namespace

Command list_command() {
  return {
      .name = "list",
      .summary = "Show the workloads with their parameters, and the plug-ins with their promises",
      .examples = "  tare list\n  tare list --plugins my-tracer/build --json",
      .run = list};
}

}  // namespace tare::cli
