
#include "harness/cli/output.h"
#include "reports/formats/json.h"
#include "reports/history/sentences.h"

namespace tare::cli {
namespace {

std::string document(const Json& json) { return json.dump({.indent = 2}) + "\n"; }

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

Json plugins_json(const std::vector<launch::PluginDescription>& plugins) {
  Json list = Json::array();
  for (const launch::PluginDescription& plugin : plugins) {
    Json promises = Json::object();
    for (const launch::Promise& promise : plugin.promises) promises[promise.name] = promise.value;
    Json& entry = list.push_back({{"name", plugin.name},
                                  {"summary", plugin.summary},
                                  {"promises", promises},
                                  {"parameters", parameters_json(plugin.parameters)}});
    if (!plugin.unavailable.empty()) entry["unavailable"] = plugin.unavailable;
  }
  return list;
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json change_json(const history::History& traced, const history::Change& change) {
  const results::Metric& metric = *change.after.metric;
  return {{"cell", change.after.cell->name},
          {"label", traced.cells[traced.tracks[change.track].cell].name},
          {"metric", metric.name},
          {"unit", metric.unit},
          {"source", metric.source.text()},
          {"run", change.after.run + 1},
          {"commit", text_or_null(traced.runs[change.after.run].commit)},
          {"previous_run", change.before.run + 1},
          {"previous_commit", text_or_null(traced.runs[change.before.run].commit)},
          {"before", change.from},
          {"after", change.to},
          {"ratio", change.to / change.from},
          {"runs_before", change.runs_before},
          {"runs_after", change.runs_after},
          {"verdict", change.verdict()},
          {"nonconforming", change.after.cell->nonconforming},
          {"text", history::describe_change(traced, change)}};
}

}  // namespace

std::string listing_json(const launch::Registry& registry, const launch::Inventory& inventory) {
  Json listing{{"format", "tare-list"},
               {"version", 1},
               {"workloads", Json::array()},
               {"tracers", plugins_json(inventory.tracers)},
               {"collectors", plugins_json(inventory.collectors)},
               {"probes", plugins_json(inventory.probes)},
               {"subjects", Json::array()},
               {"unavailable", Json::array()}};
  for (const launch::WorkloadDescription& workload : inventory.workloads) {
    listing["workloads"].push_back({{"name", workload.name},
                                    {"family", workload.family},
                                    {"summary", workload.summary},
                                    {"input", workload.input},
                                    {"default_tracer", workload.default_tracer},
                                    {"parameters", parameters_json(workload.parameters)}});
  }
  for (const launch::Subject& subject : registry.subjects()) {
    listing["subjects"].push_back({{"tracer", subject.tracer()},
                                   {"collector", subject.collector()},
                                   {"program", subject.program()}});
  }
  for (const launch::Unavailable& peer : registry.unavailable()) {
    listing["unavailable"].push_back(
        {{"kind", peer.kind}, {"name", peer.name}, {"install", peer.install}});
  }
  return listing.dump({.indent = 2, .whole_as_integer = true}) + "\n";
}

std::string report_json(const reports::Report& report) {
  return document(
      {{"report", report.page}, {"plots", report.plots}, {"warnings", report.warnings}});
}

std::string history_json(const history::History& history, const reports::Report& report) {
  Json json{{"format", "tare-history"},    {"version", 1},
            {"report", report.page},       {"plots", report.plots},
            {"warnings", report.warnings}, {"runs", Json::array()},
            {"changes", Json::array()}};
  for (const history::Run& run : history.runs) {
    json["runs"].push_back({{"run", json["runs"].size() + 1},
                            {"file", run.file},
                            {"commit", text_or_null(run.commit)},
                            {"started", text_or_null(run.results.started)},
                            {"machine", run.machine + 1},
                            {"machine_changes", run.machine_changes},
                            {"setup_changes", run.setup_changes}});
  }
  for (const history::Change& change : history.changes) {
    json["changes"].push_back(change_json(history, change));
  }
  json["figures"] = history.tracks.size();
  json["figures_tested"] = history.tested_tracks();
  return document(json);
}

}  // namespace tare::cli
