#include <cmath>
#include <nlohmann/json.hpp>

#include "harness/cli/output.h"

namespace tare::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string document(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json parameters_json(const std::vector<Parameter>& parameters) {
  Json list = Json::array();
  for (const Parameter& parameter : parameters) {
    Json& entry = list.emplace_back(
        Json{{"name", parameter.name}, {"help", parameter.help}, {"default", parameter.value}});
    if (!parameter.smoke.empty()) entry["smoke"] = parameter.smoke;
    if (!parameter.full.empty()) entry["full"] = parameter.full;
  }
  return list;
}

Json promise_json(const runner::Promise& promise) {
  if (const auto* kept = std::get_if<bool>(&promise.value)) return *kept;
  if (const auto* text = std::get_if<std::string>(&promise.value)) return *text;
  const double number = std::get<double>(promise.value);
  if (number != std::floor(number) || std::abs(number) > 0x1p53) return number;
  return static_cast<std::int64_t>(number);
}

Json plugins_json(const std::vector<runner::PluginDescription>& plugins) {
  Json list = Json::array();
  for (const runner::PluginDescription& plugin : plugins) {
    Json promises = Json::object();
    for (const runner::Promise& promise : plugin.promises)
      promises[promise.name] = promise_json(promise);
    list.push_back({{"name", plugin.name},
                    {"summary", plugin.summary},
                    {"promises", promises},
                    {"parameters", parameters_json(plugin.parameters)}});
    if (!plugin.unavailable.empty()) list.back()["unavailable"] = plugin.unavailable;
  }
  return list;
}

}  // namespace

std::string listing_json(const runner::Registry& registry, const runner::Inventory& inventory) {
  Json listing{{"format", "tare-list"},
               {"version", 1},
               {"workloads", Json::array()},
               {"tracers", plugins_json(inventory.tracers)},
               {"collectors", plugins_json(inventory.collectors)},
               {"probes", plugins_json(inventory.probes)},
               {"subjects", Json::array()},
               {"unavailable", Json::array()}};
  for (const runner::WorkloadDescription& workload : inventory.workloads) {
    listing["workloads"].push_back({{"name", workload.name},
                                    {"family", workload.family},
                                    {"summary", workload.summary},
                                    {"input", workload.input},
                                    {"default_tracer", workload.default_tracer},
                                    {"parameters", parameters_json(workload.parameters)}});
  }
  for (const runner::Subject& subject : registry.subjects()) {
    listing["subjects"].push_back({{"tracer", subject.tracer()},
                                   {"collector", subject.collector()},
                                   {"program", subject.program()}});
  }
  for (const runner::Unavailable& peer : registry.unavailable()) {
    listing["unavailable"].push_back(
        {{"kind", peer.kind}, {"name", peer.name}, {"install", peer.install}});
  }
  return document(listing);
}

std::string report_json(const reports::Report& report) {
  return document(
      {{"report", report.page}, {"plots", report.plots}, {"warnings", report.warnings}});
}

}  // namespace tare::cli
