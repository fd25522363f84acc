#include "harness/subject/protocol.h"

#include <cmath>

#include "harness/subject/cell.h"
#include "reports/formats/json.h"

namespace tare::subject {
namespace {

Json json_of(const std::vector<Parameter>& parameters) {
  Json list = Json::array();
  for (const Parameter& parameter : parameters) {
    Json entry{{"name", parameter.name}, {"help", parameter.help}, {"default", parameter.value}};
    if (!parameter.smoke.empty()) entry["smoke"] = parameter.smoke;
    if (!parameter.full.empty()) entry["full"] = parameter.full;
    if (!parameter.brief.empty()) entry["brief"] = parameter.brief;
    list.push_back(std::move(entry));
  }
  return list;
}

Json json_of(const std::vector<Trait>& traits) {
  Json list = Json::array();
  for (const Trait trait : traits) list.push_back(to_string(trait));
  return list;
}

Json json_of(const PluginInfo& plugin) {
  Json entry{{"name", plugin.name},
             {"summary", plugin.summary},
             {"parameters", json_of(plugin.parameters)},
             {"traits", json_of(plugin.traits)}};
  if (plugin.non_temporal_stores) entry["promises"]["non_temporal_stores"] = true;
  if (plugin.unavailable != nullptr) entry["unavailable"] = plugin.unavailable();
  return entry;
}

Json json_of(const TracerPromises& promises) {
  Json json;
  for (const auto& [name, is_made] : kTracerPromiseNames) json[name] = promises.*is_made;
  json["clock_resolution_ns"] = promises.clock_resolution_ns;
  return json;
}

Json json_of(const CollectorPromises& promises) {
  return {{"reclaims", promises.reclaims},
          {"precise", promises.precise},
          {"concurrent", promises.concurrent},
          {"moving", promises.moving},
          {"interior_pointers", promises.interior_pointers},
          {"finalizers", promises.finalizers},
          {"weak_references", promises.weak_references},
          {"heap_limit", promises.heap_limit},
          {"heap_goal", promises.heap_goal},
          {"short_pauses", promises.short_pauses},
          {"generational", promises.generational}};
}

Json json_of(const WorkloadEntry& workload) {
  return {{"name", workload.name},
          {"family", workload.info.family},
          {"summary", workload.info.summary},
          {"input", workload.info.input},
          {"default_tracer", workload.info.default_tracer},
          {"parameters", json_of(parameters_of(workload))},
          {"work_parameters", workload.info.work_parameters},
          {"traits", json_of(workload.info.traits)}};
}

Json json_of(const Metric& metric) {
  Json entry{{"value", nullptr},
             {"unit", metric.unit},
             {"better", metric.better.text()},
             {"source", metric.source.text()}};
  if (metric.value && std::isfinite(*metric.value)) {
    entry["value"] = *metric.value;
  } else {
    entry["reason"] = metric.reason.empty() ? "not a finite number" : metric.reason;
  }
  if (!metric.note.empty()) entry["note"] = metric.note;
  if (metric.count != 0) entry["count"] = metric.count;
  if (metric.coverage) entry["coverage"] = *metric.coverage;
  return entry;
}

}  // namespace

std::string description_json(const Definition& definition) {
  Json document{{"format", "tare-subject-description"},
                {"version", 1},
                {"build", {{"compiler", definition.compiler}, {"flags", definition.flags}}},
                {"tracer", json_of(definition.tracer)},
                {"collector", json_of(definition.collector)},
                {"probes", Json::array()},
                {"workloads", Json::array()}};
  document["tracer"]["promises"].update(json_of(definition.tracer_promises));
  if (!definition.simulable) document["simulable"] = false;
  document["tracer"]["dumps"] = definition.tracer_dumps;
  document["collector"]["promises"].update(json_of(definition.collector_promises));
  for (const SinkEntry& sink : definition.sinks) {
    document["probes"].push_back(json_of(sink.info))["needs_trace"] = sink.needs_trace;
  }
  for (const WorkloadEntry& entry : definition.workloads) {
    document["workloads"].push_back(json_of(entry));
  }
  return document.dump() + '\n';
}

std::string result_json(const CellResult& result) {
  Json document{
      {"format", "tare-subject-result"}, {"version", 1}, {"status", to_string(result.status)}};
  if (result.status != results::Status::kOk) {
    document["reason"] = result.reason;
    return document.dump() + '\n';
  }
  for (const char* key : {"checks", "metrics", "series"}) document[key] = Json::object();
  for (const auto& [name, value] : result.checks) document["checks"][name] = value;
  for (const Metric& metric : result.metrics) document["metrics"][metric.name] = json_of(metric);
  for (const Series& series : result.series) {
    Json& table = document["series"][series.name] = {{"columns", series.columns}};
    table["rows"] = series.rows;
  }
  return document.dump() + '\n';
}

}  // namespace tare::subject
