// Results as JSON. Each type's encoder stands beside its decoder: a new member goes into both.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "reports/formats/json_reader.h"
#include "reports/model/failure_counts.h"
#include "reports/model/results.h"
#include "reports/model/undeclared_traits.h"

namespace tare::results {
namespace {

constexpr JsonFormat kFormat{"tare-results", 1, "tare's results",
                             "give the results.json that 'tare run' wrote"};

template <class T>
Json encode_named(const std::vector<Named<T>>& list) {
  Json object = Json::object();
  for (const Named<T>& element : list) object[element.name] = element.value;
  return object;
}

template <class T>
std::vector<Named<T>> decode_named(const JsonNode& node, T (JsonNode::*value_of)() const) {
  return node.members(
      [&](const JsonNode& member) { return Named<T>{member.key(), (member.*value_of)()}; });
}

void set_unless_empty(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

Json encode_metric(const Metric& metric) {
  Json json{{"value", metric.value}, {"low", metric.low}, {"high", metric.high}};
  if (metric.confidence != 0) json["confidence"] = metric.confidence;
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

Metric decode_metric(const JsonNode& node) {
  Metric metric{.name = node.key(),
                .value = node["value"].number_or_null(),
                .unit = node["unit"].text_or(""),
                .better = OpenEnum<Better>(node["better"].text_or("")),
                .source = OpenEnum<Source>(node["source"].text_or("")),
                .reason = node["reason"].text_or(""),
                .note = node["note"].text_or(""),
                .count = node["count"].whole_or(0),
                .coverage = node["coverage"].number_or_null(),
                .low = node["low"].number_or_null(),
                .high = node["high"].number_or_null(),
                .samples = node["samples"].elements(&JsonNode::number_or_nan),
                .confidence = node["confidence"].number_or_null().value_or(0)};
  take_worst_of_failures(metric);  // Older files hold the median.
  return metric;
}

Series decode_series(const JsonNode& node) {
  Series series{.name = node.key()};
  series.columns = node["columns"].texts();
  series.rows = node["rows"].elements([&](const JsonNode& row) {
    auto values = row.elements(&JsonNode::number_or_text);
    if (values.size() != series.columns.size()) {
      row.fail(fmt::format("{} values for {} columns", values.size(), series.columns.size()));
    }
    return values;
  });
  return series;
}

Status decode_status(const JsonNode& node) {
  const auto status = parse_status(node.text());
  if (!status) node.fail(node.json().dump() + " is not ok, failed, out-of-memory or skipped");
  return *status;
}

Traits decode_traits(const JsonNode& cell) {
  if (!cell["traits"].is_null()) return {cell["traits"].texts(), /*declared=*/true};
  return {undeclared_traits(cell["workload"].text(), cell["collector"].text_or(""))};
}

std::vector<unsigned> decode_rounds(const JsonNode& node) {
  auto rounds = node.elements([](const JsonNode& round) { return round.unsigned_or(0); });
  if (std::ranges::adjacent_find(rounds, std::greater_equal()) != rounds.end()) {
    node.fail("the rounds must rise");
  }
  return rounds;
}

Json encode_cell(const Cell& cell) {
  Json json{{"name", cell.name},     {"workload", cell.workload},   {"family", cell.family},
            {"tracer", cell.tracer}, {"collector", cell.collector}, {"probes", cell.probes}};
  if (cell.traits.declared) json["traits"] = cell.traits.names;
  json["params"] = encode_named(cell.params);
  set_unless_empty(json, "input", cell.input);
  json["status"] = to_string(cell.status);
  set_unless_empty(json, "reason", cell.reason);
  set_unless_empty(json, "trace", cell.trace);
  if (cell.shard != 0) json["shard"] = cell.shard;
  if (cell.is_sequential) json["sequential"] = true;
  if (!cell.rounds.empty()) json["rounds"] = cell.rounds;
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

Cell decode_cell(const JsonNode& node) {
  return {.name = node["name"].text(),
          .workload = node["workload"].text(),
          .family = node["family"].text_or(""),
          .tracer = node["tracer"].text_or(""),
          .collector = node["collector"].text_or(""),
          .probes = node["probes"].text_or(""),
          .params = decode_named(node["params"], &JsonNode::text),
          .input = node["input"].text_or(""),
          .status = decode_status(node["status"]),
          .reason = node["reason"].text_or(""),
          .checks = decode_named(node["checks"], &JsonNode::whole),
          .metrics = node["metrics"].members(decode_metric),
          .series = node["series"].members(decode_series),
          .trace = node["trace"].text_or(""),
          .shard = node["shard"].unsigned_or(0),
          .traits = decode_traits(node),
          .rounds = decode_rounds(node["rounds"]),
          .is_sequential = node["sequential"].flag_or(false)};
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

ConformanceCheck decode_check(const JsonNode& node) {
  const auto result = parse_check_result(node["result"].text());
  if (!result) node["result"].fail("it is not pass, fail, not-promised or skipped");
  return {.kind = node["kind"].text(),
          .plugin = node["plugin"].text(),
          .name = node["name"].text(),
          .result = *result,
          .detail = node["detail"].text_or(""),
          .requirement = node["requirement"].text_or(""),
          .promises = node["promises"].texts(),
          .promised = node["promised"].flag_or(*result != CheckResult::kNotPromised),
          .seed = node["seed"].whole_or(0),
          .runs = node["runs"].unsigned_or(0),
          .failures = node["failures"].unsigned_or(0),
          .seconds = node["seconds"].number_or_null().value_or(0),
          .command = node["command"].text_or("")};
}

void encode_shards(const Results& results, Json& root) {
  if (results.shard) {
    const Shard& shard = *results.shard;
    root["shard"] = {{"index", shard.index},
                     {"count", shard.count},
                     {"plan", shard.plan},
                     {"cells", encode_named(shard.cells)}};
  }
  for (const MergedShard& shard : results.merged) {
    Json& json = root["merged"].push_back(
        {{"index", shard.index}, {"machine", encode_named(shard.machine)}});
    set_unless_empty(json, "started", shard.started);
  }
}

std::optional<Shard> decode_shard(const JsonNode& node) {
  if (node.is_null()) return std::nullopt;
  Shard shard{.index = node["index"].unsigned_or(0),
              .count = node["count"].unsigned_or(0),
              .plan = node["plan"].text(),
              .cells = decode_named(node["cells"], &JsonNode::whole)};
  if (shard.index == 0 || shard.index > shard.count) {
    node.fail(fmt::format("there is no shard {} of {}", shard.index, shard.count));
  }
  return shard;
}

MergedShard decode_merged(const JsonNode& node) {
  return {.index = node["index"].unsigned_or(0),
          .machine = decode_named(node["machine"], &JsonNode::number_or_text),
          .started = node["started"].text_or("")};
}

Named<std::string> decode_missing(const JsonNode& node) {
  return {node["name"].text(), node["reason"].text_or("")};
}

constexpr std::array<std::string_view, 3> kQuestionKinds{"precision", "order", "tail"};

Json encode_stopping(const Stopping& stopping) {
  Json json{{"precision", stopping.precision}, {"seconds", stopping.seconds}};
  json["open"] = Json::array();
  for (const OpenQuestion& question : stopping.open) {
    Json& entry =
        json["open"].push_back({{"kind", kQuestionKinds[static_cast<std::size_t>(question.kind)]},
                                {"cell", question.cell}});
    set_unless_empty(entry, "other", question.other);
    entry["metric"] = question.metric;
    entry["seconds_needed"] = question.seconds_needed;
  }
  return json;
}

OpenQuestion decode_question(const JsonNode& node) {
  const auto* const kind = std::ranges::find(kQuestionKinds, node["kind"].text());
  if (kind == kQuestionKinds.end()) node["kind"].fail("it is not precision, order or tail");
  return {.kind = static_cast<OpenQuestion::Kind>(kind - kQuestionKinds.begin()),
          .cell = node["cell"].text(),
          .other = node["other"].text_or(""),
          .metric = node["metric"].text(),
          .seconds_needed = node["seconds_needed"].number_or_null()};
}

std::optional<Stopping> decode_stopping(const JsonNode& node) {
  if (node.is_null()) return std::nullopt;
  return Stopping{.precision = node["precision"].number_or_null().value_or(0),
                  .seconds = node["seconds"].number_or_null().value_or(0),
                  .open = node["open"].elements(decode_question)};
}

// Flat arrays stay on one line, so each row of a series is one line of the file.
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
  if (results.stopping) json["stopping"] = encode_stopping(*results.stopping);
  if (!results.summaries.empty()) json["summaries"] = encode_named(results.summaries);
  if (!results.goals.empty()) json["goals"] = results.goals;
  if (!results.goals.empty() || !results.recommended.empty()) {
    json["recommended"] = results.recommended;
  }
  Json& cells = json["cells"] = Json::array();
  for (const Cell& cell : results.cells) cells.push_back(encode_cell(cell));
  if (!results.conformance.empty()) json["conformance"] = encode_checks(results.conformance);
  return document_of(json);
}

std::string to_json(const std::vector<ConformanceCheck>& checks) {
  return document_of({{"format", "tare-conformance"},
                      {"version", kFormat.version},
                      {"checks", encode_checks(checks)}});
}

Results from_json(std::string_view text, const std::string& origin) {
  const Json json = parse_json(text, origin);
  const JsonNode root(json, origin);
  root.require_format(kFormat);
  return {.machine = decode_named(root["machine"], &JsonNode::number_or_text),
          .build = decode_named(root["build"], &JsonNode::number_or_text),
          .command = root["command"].text_or(""),
          .seed = root["seed"].whole_or(1),
          .cells = root["cells"].required_array().elements(decode_cell),
          .started = root["started"].text_or(""),
          .conformance = root["conformance"].elements(decode_check),
          .shard = decode_shard(root["shard"]),
          .merged = root["merged"].elements(decode_merged),
          .missing = root["missing"].elements(decode_missing),
          .stopping = decode_stopping(root["stopping"]),
          .summaries = decode_named(root["summaries"], &JsonNode::text),
          .goals = root["goals"].texts(),
          .recommended = root["recommended"].texts()};
}

}  // namespace tare::results
