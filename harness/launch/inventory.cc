#include "harness/launch/inventory.h"

#include <fmt/core.h>

#include "reports/formats/json.h"

namespace tare::launch {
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

std::string workload_section(const std::vector<WorkloadDescription>& workloads) {
  std::string text = "Workloads (--workload), with the defaults of their parameters (--set)\n";
  for (const WorkloadDescription& workload : workloads) {
    text += entry_line(workload.name, workload.summary);
    text += entry_line(
        "", fmt::format("{}; default tracer: {}", workload.family, workload.default_tracer));
    if (!workload.input.empty())
      text += fmt::format("      {:<20} {}\n", "--input FILE", workload.input);
    text += parameter_lines(workload.parameters);
  }
  return text;
}

// The promises that the plug-in makes. The JSON also shows those that it doesn't.
Strings promises_of(const PluginDescription& plugin) {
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

std::string plugin_section(const Registry& registry, std::string_view title, std::string_view kind,
                           const std::vector<PluginDescription>& plugins) {
  std::string text = fmt::format("\n{} (--{})\n", title, kind);
  for (const PluginDescription& plugin : plugins) {
    text += entry_line(plugin.name, plugin.summary);
    if (!plugin.unavailable.empty()) text += entry_line("", "unavailable: " + plugin.unavailable);
    const Strings promises = promises_of(plugin);
    if (!promises.empty()) text += entry_line("", "promises: " + join(promises));
    Strings partners;
    for (const Subject& subject : registry.subjects()) {
      if (kind == "collector" && subject.collector() == plugin.name)
        add_once(partners, subject.tracer());
    }
    if (!partners.empty()) text += entry_line("", "built with tracers: " + join(partners));
    text += parameter_lines(plugin.parameters);
  }
  for (const Unavailable& peer : registry.unavailable()) {
    if (peer.kind == kind) text += entry_line(peer.name, "unavailable: " + peer.install);
  }
  return text;
}

Json parameters_json(const std::vector<Parameter>& parameters) {
  Json list = Json::array();
  for (const Parameter& parameter : parameters) {
    Json& entry = list.push_back(
        {{"name", parameter.name}, {"help", parameter.help}, {"default", parameter.value}});
    if (!parameter.smoke.empty()) entry["smoke"] = parameter.smoke;
    if (!parameter.full.empty()) entry["full"] = parameter.full;
  }
  return list;
}

Json plugins_json(const std::vector<PluginDescription>& plugins) {
  Json list = Json::array();
  for (const PluginDescription& plugin : plugins) {
    Json promises = Json::object();
    for (const Promise& promise : plugin.promises) promises[promise.name] = promise.value;
    Json& entry = list.push_back({{"name", plugin.name},
                                  {"summary", plugin.summary},
                                  {"promises", promises},
                                  {"parameters", parameters_json(plugin.parameters)}});
    if (!plugin.unavailable.empty()) entry["unavailable"] = plugin.unavailable;
  }
  return list;
}

// Leaves out the subjects that have a builder, as asking one for its description would build it.
std::vector<Description> ready_descriptions() {
  const Registry registry = Registry::load();
  std::vector<Description> descriptions;
  for (const Subject& subject : registry.subjects()) {
    if (subject.has_builder() || subject.description() == nullptr) continue;
    descriptions.push_back(*subject.description());
  }
  return descriptions;
}

template <class Described>
Strings described_names(std::vector<Described> Description::* list) {
  Strings names;
  for (const Description& description : ready_descriptions()) {
    for (const Described& each : description.*list) add_once(names, each.name);
  }
  return names;
}

}  // namespace

std::string inventory_text(const Registry& registry, const Inventory& inventory) {
  return without_controls(
      workload_section(inventory.workloads) +
      plugin_section(registry, "Tracers", "tracer", inventory.tracers) +
      plugin_section(registry, "Collectors", "collector", inventory.collectors) +
      plugin_section(registry, "Probe sinks", "probes", inventory.probes));
}

std::string inventory_json(const Registry& registry, const Inventory& inventory) {
  Json listing{{"format", "tare-list"},
               {"version", 1},
               {"workloads", Json::array()},
               {"tracers", plugins_json(inventory.tracers)},
               {"collectors", plugins_json(inventory.collectors)},
               {"probes", plugins_json(inventory.probes)},
               {"subjects", Json::array()},
               {"unavailable", Json::array()}};
  for (const WorkloadDescription& workload : inventory.workloads) {
    listing["workloads"].push_back({{"name", workload.name},
                                    {"family", workload.family},
                                    {"summary", workload.summary},
                                    {"input", workload.input},
                                    {"default_tracer", workload.default_tracer},
                                    {"parameters", parameters_json(workload.parameters)}});
  }
  for (const Subject& subject : registry.subjects()) {
    listing["subjects"].push_back({{"tracer", subject.tracer()},
                                   {"collector", subject.collector()},
                                   {"program", subject.program()}});
  }
  for (const Unavailable& peer : registry.unavailable()) {
    listing["unavailable"].push_back(
        {{"kind", peer.kind}, {"name", peer.name}, {"install", peer.install}});
  }
  return listing.dump({.indent = 2, .whole_as_integer = true}) + "\n";
}

Strings suggest_workloads() { return described_names(&Description::workloads); }
Strings suggest_tracers() { return Registry::load().tracers(); }
Strings suggest_collectors() { return Registry::load().collectors(); }
Strings suggest_sinks() { return described_names(&Description::probes); }

Strings suggest_parameters() {
  Strings keys;
  const auto add = [&](const auto& owner) {
    for (const Parameter& parameter : owner.parameters) add_once(keys, parameter.name + "=");
  };
  for (const Description& description : ready_descriptions()) {
    for (const WorkloadDescription& workload : description.workloads) add(workload);
    for (const PluginDescription& sink : description.probes) add(sink);
    add(description.tracer);
    add(description.collector);
  }
  return keys;
}

UsageError unavailable_error(const Unavailable& peer) {
  const bool is_only_unbuilt = peer.install.starts_with("add tare_add_subject");
  return UsageError(
      fmt::format("the {} '{}' is unavailable", noun_for(peer.kind), peer.name),
      (is_only_unbuilt ? peer.install : fmt::format("install it ({})", peer.install)) +
          (peer.needs_rebuild ? ", then build tare again" : ""));
}

}  // namespace tare::launch
