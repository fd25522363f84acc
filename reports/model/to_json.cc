#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/model/format.h"
#include "reports/model/results.h"

namespace tare::results {
namespace {

Json encode(double number) {
  if (is_whole(number)) return static_cast<std::int64_t>(number);
  return std::isfinite(number) ? Json(number) : Json();
}

Json encode(const std::string& text) { return text; }
Json encode(std::uint64_t number) { return number; }

Json encode(const Value& value) {
  return std::visit([](const auto& held) { return encode(held); }, value);
}

template <class T>
Json encode(const std::vector<T>& list) {
  Json array = Json::array();
  for (const T& element : list) array.push_back(encode(element));
  return array;
}

template <class T>
Json encode_named(const std::vector<Named<T>>& list) {
  Json object = Json::object();
  for (const Named<T>& element : list) object[element.name] = encode(element.value);
  return object;
}

void set_unless_empty(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

Json encode_metric(const Metric& metric) {
  Json json;
  const auto set = [&](const char* key, std::optional<double> number) {
    json[key] = number ? encode(*number) : Json();
  };
  set("value", metric.value);
  set("low", metric.low);
  set("high", metric.high);
  set_unless_empty(json, "unit", metric.unit);
  set_unless_empty(json, "better", metric.better);
  set_unless_empty(json, "source", metric.source);
  json["samples"] = encode(metric.samples);
  if (metric.value && !std::isfinite(*metric.value)) json["reason"] = "not a finite number";
  set_unless_empty(json, "reason", metric.reason);
  set_unless_empty(json, "note", metric.note);
  if (metric.count != 0) json["count"] = metric.count;
  if (metric.coverage) set("coverage", metric.coverage);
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
  json["params"] = encode_named(cell.params);
  set_unless_empty(json, "input", cell.input);
  json["status"] = std::string(to_string(cell.status));
  set_unless_empty(json, "reason", cell.reason);
  set_unless_empty(json, "trace", cell.trace);
  if (cell.shard != 0) json["shard"] = cell.shard;
  json["checks"] = encode_named(cell.checks);
  Json& metrics = json["metrics"] = Json::object();
  for (const Metric& metric : cell.metrics) metrics[metric.name] = encode_metric(metric);
  Json& all_series = json["series"] = Json::object();
  for (const Series& series : cell.series) {
    Json& table = all_series[series.name];
    table["columns"] = encode(series.columns);
    table["rows"] = encode(series.rows);
  }
  return json;
}

Json encode_checks(const std::vector<ConformanceCheck>& checks) {
  Json list = Json::array();
  for (const ConformanceCheck& check : checks) {
    Json& json = list.emplace_back();
    json["kind"] = check.kind;
    json["plugin"] = check.plugin;
    json["name"] = check.name;
    json["result"] = std::string(to_string(check.result));
    json["detail"] = check.detail;
    json["requirement"] = check.requirement;
    json["promises"] = encode(check.promises);
    json["promised"] = check.promised;
    json["seed"] = check.seed;
    json["runs"] = check.runs;
    json["failures"] = check.failures;
    json["seconds"] = encode(check.seconds);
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
    Json& json = root["merged"].emplace_back();
    json["index"] = shard.index;
    json["machine"] = encode_named(shard.machine);
    set_unless_empty(json, "started", shard.started);
  }
}

// Indents, but keeps a list of scalars on one line, so that a series has a line for each row.
void print(const Json& json, std::size_t depth, std::string& out) {
  const auto nested = [](const Json& element) { return element.is_structured(); };
  if (!json.is_structured() || json.empty() ||
      (json.is_array() && std::none_of(json.begin(), json.end(), nested))) {
    out += dump(json);
    return;
  }
  out += json.is_array() ? '[' : '{';
  for (auto member = json.begin(); member != json.end(); ++member) {
    out += member == json.begin() ? "\n" : ",\n";
    out.append(depth + 1, ' ');
    if (json.is_object()) out += dump(member.key()) + ": ";
    print(*member, depth + 1, out);
  }
  out += '\n';
  out.append(depth, ' ');
  out += json.is_array() ? ']' : '}';
}

std::string document_of(const Json& json) {
  std::string out;
  print(json, 0, out);
  return out + '\n';
}

}  // namespace

std::string to_json(const Results& results) {
  Json json;
  json["format"] = kFormat;
  json["version"] = kVersion;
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
  json["version"] = kVersion;
  json["checks"] = encode_checks(checks);
  return document_of(json);
}

}  // namespace tare::results
