// The result for programs: tare's own document, and those of the services that keep a history.
#include <fmt/core.h>

#include <cmath>
#include <map>

#include "harness/gate/output/formats.h"
#include "reports/formats/json_reader.h"

namespace tare::gate {
namespace {

std::string document_text(const Json& json) { return json.dump({.indent = 1}) + '\n'; }

void set_bounds(Json& json, const char* key, const std::optional<Bounds>& bounds) {
  json[key] = bounds ? Json(bounds->value) : Json();
  json["low"] = bounds ? Json(bounds->low) : Json();
  json["high"] = bounds ? Json(bounds->high) : Json();
}

Json row_json(const Row& row) {
  Json json;
  json["name"] = row.name;
  json["metric"] = row.metric;
  set_bounds(json, "ratio", ratio_of(row));
  json["verdict"] = to_string(row.verdict);
  json["kind"] = to_string(row.kind);
  json["gated"] = row.kind != Kind::kShown;
  json["old"] = row.old_value;
  json["new"] = row.new_value;
  if (row.old_value || row.new_value) {
    json["unit"] = row.unit;
    json["source"] = row.source.text();
    json["better"] = to_string(row.has_direction ? row.limit.better : Better::kNeither);
    json["samples"] = row.samples;
  }
  if (row.kind == Kind::kExact || row.kind == Kind::kTiming) {
    json["tolerance"] = row.limit.tolerance;
    json["floor"] = row.limit.floor;
  }
  if (row.scale == Scale::kDifference && row.estimate) {
    set_bounds(json["difference"], "value", row.estimate);
  } else if (row.scale == Scale::kValue) {
    Json& budget = json["budget"];
    set_bounds(budget, "value", row.estimate);
    budget[row.limit.better == Better::kLower ? "max" : "min"] = row.threshold;
    if (row.kind == Kind::kPeerRatio) budget["peer"] = row.peer;
  }
  if (row.verdict == Verdict::kInconclusive) {
    json["detectable"] = row.detectable;
    json["seconds_to_decide"] = row.seconds_to_decide;
  }
  if (row.presence != Presence::kBoth) {
    json["presence"] = row.presence == Presence::kAdded ? "new" : "vanished";
  }
  if (row.rename) json["rename"] = {{"from", row.rename->from}, {"to", row.rename->to}};
  if (!row.origin.empty()) json["origin"] = row.origin;
  for (const Culprit& culprit : row.culprits) {
    Json& entry =
        json["culprits"].push_back({{"function", culprit.function}, {"share", culprit.share}});
    if (culprit.file.empty()) continue;
    entry["file"] = culprit.file;
    entry["line"] = culprit.line;
  }
  json["notes"] = row.notes;
  return json;
}

// NEW's figures by benchmark and measure, each once. A simulated figure is a measure of its own,
// so that no history mixes it with a counted one.
std::map<std::pair<std::string, std::string>, const Row*> new_figures(const GateResult& result) {
  std::map<std::pair<std::string, std::string>, const Row*> figures;
  for (const Row& row : result.rows) {
    if (!row.new_value || !std::isfinite(*row.new_value) || row.verdict == Verdict::kInvalid)
      continue;
    figures.try_emplace(
        {row.name, (row.source == Source::kSimulated ? "simulated_" : "") + row.metric}, &row);
  }
  return figures;
}

}  // namespace

std::string gate_json(const GateResult& result) {
  Json json;
  json["format"] = kGateFormat.name;
  json["version"] = kGateFormat.version;
  json["verdict"] = to_string(worst_of(result.rows));
  if (result.on_inconclusive != OnInconclusive::kWarn) {
    json["inconclusive"] = result.on_inconclusive == OnInconclusive::kPass ? "pass" : "fail";
  }
  json["command"] = result.command;
  json["old"] = result.old_label;
  json["new"] = result.new_label;
  json["notices"] = result.notices;
  json["details"] = Json::object();
  for (const auto& [name, value] : result.details) json["details"][name] = value;
  for (const auto& [name, text] : result.other_details) {
    json["details"][name] = parse_json(text);
  }
  Json& rows = json["rows"] = Json::array();
  for (const Row& row : result.rows) rows.push_back(row_json(row));
  return document_text(json);
}

std::string bencher_json(const GateResult& result, int version) {
  Json json = Json::object();
  for (const auto& [key, row] : new_figures(result)) {
    Json& benchmark = json[key.first];
    if (version != 0 && benchmark.is_null()) benchmark.push_back(Json::object());
    Json& measures = version == 0 ? benchmark : benchmark[0]["measures"];
    measures[key.second]["value"] = row->new_value;
  }
  return document_text(json);
}

std::string action_benchmark_json(const GateResult& result, Better better) {
  Json json = Json::array();
  for (const auto& [key, row] : new_figures(result)) {
    if (!row->has_direction || row->limit.better != better) continue;
    Json& entry = json.push_back(Json::object());
    entry["name"] = key.first + " " + key.second;
    entry["unit"] = row->unit.empty() ? "count" : row->unit;
    entry["value"] = row->new_value;
    entry["extra"] = fmt::format("source: {}; samples: {}", row->source.text(), row->samples);
  }
  return json.empty() ? "" : document_text(json);
}

}  // namespace tare::gate
