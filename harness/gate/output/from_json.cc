// Reads gate.json back, as json.cc writes it.
#include <fmt/core.h>

#include <algorithm>

#include "harness/gate/output/formats.h"
#include "reports/model/node.h"

namespace tare::gate {
namespace {

using results::Node;

// The index of the node's text among `names`.
std::size_t choice_in(const Node& node, const Strings& names) {
  const auto found = std::ranges::find(names, node.text());
  if (found == names.end()) node.fail("expected one of " + join(names));
  return static_cast<std::size_t>(found - names.begin());
}

template <class Enum>
Enum enumerator_in(const Node& node, Enum last) {
  Strings names;
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    names.emplace_back(to_string(static_cast<Enum>(value)));
  }
  return static_cast<Enum>(choice_in(node, names));
}

Strings texts_in(const Node& node) {
  return node.elements([](const Node& element) { return element.text(); });
}

// What isn't finite was written as null.
Bounds bounds_in(const Node& node, const char* key) {
  return {node[key].number_or_empty().value_or(kUnbounded),
          node["low"].number_or_empty().value_or(-kUnbounded),
          node["high"].number_or_empty().value_or(kUnbounded)};
}

void decode_estimate(const Node& node, Row& row) {
  if (const Node budget = node["budget"]; !budget.is_null()) {
    row.scale = Scale::kValue;
    if (!budget["value"].is_null()) row.estimate = bounds_in(budget, "value");
    row.limit.better = budget["min"].is_null() ? Better::kLower : Better::kHigher;
    row.threshold = budget[row.limit.better == Better::kLower ? "max" : "min"].number();
    row.peer = budget["peer"].text_or_empty();
  } else if (const Node difference = node["difference"]; !difference.is_null()) {
    row.scale = Scale::kDifference;
    row.estimate = bounds_in(difference, "value");
  } else if (!node["low"].is_null() || !node["high"].is_null()) {
    row.estimate = bounds_in(node, "ratio");
  } else if (row.old_value && row.new_value) {
    row.scale = scale_for(row.limit, *row.old_value, *row.new_value);
  }
}

Row decode_gate_row(const Node& node) {
  const std::size_t better =
      node["better"].is_null() ? 0 : choice_in(node["better"], {"lower", "higher", "neither"});
  Row row{.name = node["name"].text(),
          .metric = node["metric"].text(),
          .kind = enumerator_in(node["kind"], Kind::kShown),
          .verdict = enumerator_in(node["verdict"], Verdict::kInvalid),
          .unit = node["unit"].text_or_empty(),
          .source = node["source"].text_or_empty(),
          .old_value = node["old"].number_or_empty(),
          .new_value = node["new"].number_or_empty(),
          .limit = {.better = better == 1 ? Better::kHigher : Better::kLower,
                    .tolerance = node["tolerance"].number_or_empty().value_or(0),
                    .floor = node["floor"].number_or_empty().value_or(0)},
          .samples = node["samples"].whole_or(0),
          .has_direction = better != 2,
          .notes = texts_in(node["notes"]),
          .detectable = node["detectable"].number_or_empty(),
          .seconds_to_decide = node["seconds_to_decide"].number_or_empty(),
          .origin = node["origin"].text_or_empty()};
  decode_estimate(node, row);
  if (!node["presence"].is_null()) {
    row.presence = choice_in(node["presence"], {"new", "vanished"}) == 0 ? Presence::kAdded
                                                                         : Presence::kVanished;
  } else if (!row.notes.empty() && row.notes[0].starts_with("NEW lacks it; ")) {
    row.presence = Presence::kVanished;  // The first release said so only in the note.
  }
  if (const Node rename = node["rename"]; !rename.is_null()) {
    row.rename = Rename{rename["from"].text(), rename["to"].text()};
  }
  return row;
}

bool names_gate_format(const results::Json& json) {
  return json.contains("format") && json["format"] == kGateFormat;
}

}  // namespace

bool is_outcome_json(std::string_view text) {
  try {
    return names_gate_format(results::parse_document(text, ""));
  } catch (const UsageError&) {
    return false;
  }
}

GateResult outcome_from_json(std::string_view text, const std::string& origin) {
  const results::Json json = results::parse_document(text, origin);
  if (!names_gate_format(json)) {
    throw UsageError(
        fmt::format(R"({}: not a gate's verdict: it lacks "format": "{}")", origin, kGateFormat),
        "give the gate.json that 'tare gate --out DIR' wrote");
  }
  const Node root(json, origin);
  if (const std::uint64_t version = root["version"].whole(); version != kGateVersion) {
    throw UsageError(fmt::format("{}: this verdict is version {}, and this tare reads version {}",
                                 origin, version, kGateVersion),
                     version > kGateVersion ? "read it with a newer tare" : "");
  }
  GateResult outcome{.command = root["command"].text(),
                     .old_label = root["old"].text(),
                     .new_label = root["new"].text(),
                     .rows = root["rows"].elements(decode_gate_row),
                     .notices = texts_in(root["notices"])};
  root["rows"].require(!outcome.rows.empty(), "at least one row");
  if (enumerator_in(root["verdict"], Verdict::kInvalid) != worst_of(outcome.rows)) {
    root["verdict"].fail("it is not the verdict of the worst row");
  }
  if (!root["inconclusive"].is_null()) {
    outcome.on_inconclusive =
        static_cast<OnInconclusive>(choice_in(root["inconclusive"], {"warn", "pass", "fail"}));
  }
  const Node details = root["details"];  // Its members point to it.
  for (const Node& detail : details.members([](const Node& member) { return member; })) {
    const results::Json& value = json["details"][detail.key()];
    if (value.is_number() || value.is_string()) {
      outcome.details.push_back({detail.key(), detail.value()});
    } else {
      outcome.other_details.push_back({detail.key(), results::dump(value)});
    }
  }
  return outcome;
}

}  // namespace tare::gate
