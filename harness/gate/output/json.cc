// The outcome for programs: tare's own document, and those of the services that keep a history.
#include <fmt/core.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "harness/gate/output/formats.h"

namespace tare::gate {
namespace {

using OutcomeJson = nlohmann::ordered_json;

OutcomeJson finite_or_null(std::optional<double> number) {
  return number && std::isfinite(*number) ? OutcomeJson(*number) : OutcomeJson();
}

std::string document_text(const OutcomeJson& json) {
  return json.dump(1, ' ', false, OutcomeJson::error_handler_t::replace) + '\n';
}

void set_bounds(OutcomeJson& json, const char* key, const std::optional<Bounds>& bounds) {
  json[key] = bounds ? finite_or_null(bounds->value) : OutcomeJson();
  json["low"] = bounds ? finite_or_null(bounds->low) : OutcomeJson();
  json["high"] = bounds ? finite_or_null(bounds->high) : OutcomeJson();
}

OutcomeJson row_json(const Row& row) {
  OutcomeJson json;
  json["name"] = row.name;
  json["metric"] = row.metric;
  set_bounds(json, "ratio", ratio_of(row));
  json["verdict"] = to_string(row.verdict);
  json["kind"] = to_string(row.kind);
  json["gated"] = row.kind != Kind::kShown;
  json["old"] = finite_or_null(row.old_value);
  json["new"] = finite_or_null(row.new_value);
  if (row.old_value || row.new_value) {
    json["unit"] = row.unit;
    json["source"] = row.source;
    json["better"] = !row.has_direction                   ? "neither"
                     : row.limit.better == Better::kLower ? "lower"
                                                          : "higher";
    json["samples"] = row.samples;
  }
  if (row.kind == Kind::kExact || row.kind == Kind::kTiming) {
    json["tolerance"] = row.limit.tolerance;
    json["floor"] = finite_or_null(row.limit.floor);
  }
  if (row.scale == Scale::kDifference && row.estimate) {
    set_bounds(json["difference"], "value", row.estimate);
  } else if (row.scale == Scale::kValue) {
    OutcomeJson& budget = json["budget"];
    set_bounds(budget, "value", row.estimate);
    budget[row.limit.better == Better::kLower ? "max" : "min"] = row.threshold;
    if (row.kind == Kind::kPeerRatio) budget["peer"] = row.peer;
  }
  if (row.verdict == Verdict::kInconclusive) {
    json["detectable"] = finite_or_null(row.detectable);
    json["seconds_to_decide"] = finite_or_null(row.seconds_to_decide);
  }
  if (row.presence != Presence::kBoth) {
    json["presence"] = row.presence == Presence::kAdded ? "new" : "vanished";
  }
  if (row.rename) json["rename"] = {{"from", row.rename->from}, {"to", row.rename->to}};
  if (!row.origin.empty()) json["origin"] = row.origin;
  json["notes"] = row.notes;
  return json;
}

// NEW's figures by benchmark and measure, each once. A simulated figure is a measure of its own,
// so that no history mixes it with a counted one.
std::map<std::pair<std::string, std::string>, const Row*> new_figures(const GateResult& outcome) {
  std::map<std::pair<std::string, std::string>, const Row*> figures;
  for (const Row& row : outcome.rows) {
    if (!row.new_value || !std::isfinite(*row.new_value) || row.verdict == Verdict::kInvalid)
      continue;
    figures.try_emplace({row.name, (row.source == "simulated" ? "simulated_" : "") + row.metric},
                        &row);
  }
  return figures;
}

}  // namespace

std::string outcome_json(const GateResult& outcome) {
  OutcomeJson json;
  json["format"] = kGateFormat;
  json["version"] = kGateVersion;
  json["verdict"] = to_string(worst_of(outcome.rows));
  if (outcome.on_inconclusive != OnInconclusive::kWarn) {
    json["inconclusive"] = outcome.on_inconclusive == OnInconclusive::kPass ? "pass" : "fail";
  }
  json["command"] = outcome.command;
  json["old"] = outcome.old_label;
  json["new"] = outcome.new_label;
  json["notices"] = outcome.notices;
  json["details"] = OutcomeJson::object();
  for (const auto& [name, value] : outcome.details) {
    const double* number = std::get_if<double>(&value);
    json["details"][name] =
        number != nullptr ? finite_or_null(*number) : OutcomeJson(std::get<std::string>(value));
  }
  for (const auto& [name, text] : outcome.other_details) {
    json["details"][name] = OutcomeJson::parse(text);
  }
  OutcomeJson& rows = json["rows"] = OutcomeJson::array();
  for (const Row& row : outcome.rows) rows.push_back(row_json(row));
  return document_text(json);
}

std::string bencher_json(const GateResult& outcome, int version) {
  OutcomeJson json = OutcomeJson::object();
  auto& benchmarks = json.get_ref<OutcomeJson::object_t&>();
  for (const auto& [key, row] : new_figures(outcome)) {
    // The figures come sorted, and looking a name up would take linear time.
    if (benchmarks.empty() || benchmarks.back().first != key.first) {
      benchmarks.emplace_back(key.first, OutcomeJson());
    }
    OutcomeJson& benchmark = benchmarks.back().second;
    OutcomeJson& measures = version == 0 ? benchmark : benchmark[0]["measures"];
    measures[key.second]["value"] = finite_or_null(row->new_value);
  }
  return document_text(json);
}

std::string action_benchmark_json(const GateResult& outcome, Better better) {
  OutcomeJson json = OutcomeJson::array();
  for (const auto& [key, row] : new_figures(outcome)) {
    if (!row->has_direction || row->limit.better != better) continue;
    OutcomeJson& entry = json.emplace_back();
    entry["name"] = key.first + " " + key.second;
    entry["unit"] = row->unit.empty() ? "count" : row->unit;
    entry["value"] = finite_or_null(row->new_value);
    entry["extra"] = fmt::format("source: {}; samples: {}", row->source, row->samples);
  }
  return json.empty() ? "" : document_text(json);
}

}  // namespace tare::gate
