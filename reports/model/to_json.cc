#include <cmath>

#include "reports/formats/json.h"
#include "reports/model/format.h"
#include "reports/model/results.h"

namespace tare::results {
namespace {

template <class T>
Json encode_named(const std::vector<Named<T>>& list) {
  Json object = Json::object();
  for (const Named<T>& element : list) object[element.name] = element.value;
  return object;
}

void set_unless_empty(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

Json encode_metric(const Metric& metric) {
  Json json{{"value", metric.value}, {"low", metric.low}, {"high", metric.high}};
  set_unless_empty(json, "unit", metric.unit);
  set_unless_empty(json, "better", metric.better.text());
  set_unless_empty(json, "source", metric.source.text());
  json["samples"] = metric.samples;
  if (metric.value && !std::isfinite(*metric.value)) json["reason"] = "not a finite number";
  set_unless_empty(json, "reason", metric.reason);
  set_unless_empty(json, "note", metric.note);
  if (metric.count != 0) json["count"] = metric.count;
  if (metric.coverage) json["coverage"] = metric.coverage;
  return json;
}

Json encode_cell(const Cell& cell) {
  Json json;
  json["name"] = cell.name;
  json["workload"] = cell.workload;
  json["family"] = cell.family;
  json["tracer"] = cell.tracer;
  json["collector"] = cell.collector;
  json["probes"] = cell.probes;
  if (cell.traits.declared) json["traits"] = cell.traits.names;
  json["params"] = encode_named(cell.params);
  set_unless_empty(json, "input", cell.input);
  json["status"] = to_string(cell.status);
  set_unless_empty(json, "reason", cell.reason);
  set_unless_empty(json, "trace", cell.trace);
  if (cell.shard != 0) json["shard"] = cell.shard;
  json["checks"] = encode_named(cell.checks);
  Json& metrics = json["metrics"] = Json::object();
  for (const Metric& metric : cell.metrics) metrics[metric.name] = encode_metric(metric);
  Json& all_series = json["series"] = Json::object();
  for (const Series& series : cell.series) {
    Json& table = all_series[series.name];
    table["columns"] = series.columns;
    table["rows"] = series.rows;
  }
  return json;
}

Json encode_checks(const std::vector<ConformanceCheck>& checks) {
  Json list = Json::array();
  for (const ConformanceCheck& check : checks) {
    Json& json = list.push_back(Json::object());
    json["kind"] = check.kind;
    json["plugin"] = check.plugin;
    json["name"] = check.name;
    json["result"] = to_string(check.result);
    json["detail"] = check.detail;
    json["requirement"] = check.requirement;
    json["promises"] = check.promises;
    json["promised"] = check.promised;
    json["seed"] = check.seed;
    json["runs"] = check.runs;
    json["failures"] = check.failures;
    json["seconds"] = check.seconds;
    set_unless_empty(json, "command", check.command);
  }
  return list;
}

void encode_shards(const Results& results, Json& root) {
  if (results.shard) {
    Json& json = root["shard"];
    json["index"] = results.shard->index;
    json["count"] = results.shard->count;
    json["plan"] = results.shard->plan;
    json["cells"] = encode_named(results.shard->cells);
  }
  for (const MergedShard& shard : results.merged) {
    Json& json = root["merged"].push_back(Json::object());
    json["index"] = shard.index;
    json["machine"] = encode_named(shard.machine);
    set_unless_empty(json, "started", shard.started);
  }
}

// A series gets a line for each row.
std::string document_of(const Json& json) {
  return json.dump({.indent = 1, .compact_flat_arrays = true, .whole_as_integer = true}) + '\n';
}

}  // namespace

std::string to_json(const Results& results) {
  Json json;
  json["format"] = kFormat.name;
  json["version"] = kFormat.version;
  json["machine"] = encode_named(results.machine);
  json["build"] = encode_named(results.build);
  json["command"] = results.command;
  json["seed"] = results.seed;
  set_unless_empty(json, "started", results.started);
  encode_shards(results, json);
  for (const auto& [name, reason] : results.missing) {
    json["missing"].push_back({{"name", name}, {"reason", reason}});
  }
  Json& cells = json["cells"] = Json::array();
  for (const Cell& cell : results.cells) cells.push_back(encode_cell(cell));
  if (!results.conformance.empty()) json["conformance"] = encode_checks(results.conformance);
  return document_of(json);
}

std::string to_json(const std::vector<ConformanceCheck>& checks) {
  Json json;
  json["format"] = "tare-conformance";
  json["version"] = kFormat.version;
  json["checks"] = encode_checks(checks);
  return document_of(json);
}

}  // namespace tare::results
