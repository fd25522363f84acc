// Reads gate.json back, as json.cc writes it.
#include "harness/gate/output/formats.h"
#include "reports/formats/json_reader.h"
#include "runtime/base/errors.h"

namespace tare::gate {
namespace {

template <class Enum>
Enum enumerator_in(const JsonNode& node, Enum last) {
  Strings names;
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    names.emplace_back(to_string(static_cast<Enum>(value)));
  }
  return static_cast<Enum>(node.one_of(names));
}

// What isn't finite was written as null.
Bounds bounds_in(const JsonNode& node, const char* key) {
  return {node[key].number_or_null().value_or(kUnbounded),
          node["low"].number_or_null().value_or(-kUnbounded),
          node["high"].number_or_null().value_or(kUnbounded)};
}

void decode_estimate(const JsonNode& node, Row& row) {
  if (const JsonNode budget = node["budget"]; !budget.is_null()) {
    row.scale = Scale::kValue;
    if (!budget["value"].is_null()) row.estimate = bounds_in(budget, "value");
    row.limit.better = budget["min"].is_null() ? Better::kLower : Better::kHigher;
    row.threshold = budget[row.limit.better == Better::kLower ? "max" : "min"].number_or_nan();
    row.peer = budget["peer"].text_or("");
  } else if (const JsonNode difference = node["difference"]; !difference.is_null()) {
    row.scale = Scale::kDifference;
    row.estimate = bounds_in(difference, "value");
  } else if (!node["low"].is_null() || !node["high"].is_null()) {
    row.estimate = bounds_in(node, "ratio");
  } else if (row.old_value && row.new_value) {
    row.scale = scale_for(row.limit, *row.old_value, *row.new_value);
  }
}

Culprit decode_culprit(const JsonNode& node) {
  return {node["function"].text(), node["share"].number(), node["file"].text_or(""),
          node["line"].unsigned_or(0)};
}

Row decode_gate_row(const JsonNode& node) {
  const std::size_t better =
      node["better"].is_null() ? 0 : node["better"].one_of({"lower", "higher", "neither"});
  Row row{.name = node["name"].text(),
          .metric = node["metric"].text(),
          .kind = enumerator_in(node["kind"], Kind::kShown),
          .verdict = enumerator_in(node["verdict"], Verdict::kInvalid),
          .unit = node["unit"].text_or(""),
          .source = OpenEnum<Source>(node["source"].text_or("")),
          .old_value = node["old"].number_or_null(),
          .new_value = node["new"].number_or_null(),
          .limit = {.better = better == 1 ? Better::kHigher : Better::kLower,
                    .tolerance = node["tolerance"].number_or_null().value_or(0),
                    .floor = node["floor"].number_or_null().value_or(0)},
          .samples = node["samples"].whole_or(0),
          .has_direction = better != 2,
          .notes = node["notes"].texts(),
          .detectable = node["detectable"].number_or_null(),
          .seconds_to_decide = node["seconds_to_decide"].number_or_null(),
          .origin = node["origin"].text_or(""),
          .culprits = node["culprits"].elements(decode_culprit)};
  decode_estimate(node, row);
  if (!node["presence"].is_null()) {
    row.presence =
        node["presence"].one_of({"new", "vanished"}) == 0 ? Presence::kAdded : Presence::kVanished;
  } else if (!row.notes.empty() && row.notes[0].starts_with("NEW lacks it; ")) {
    row.presence = Presence::kVanished;  // The first release said so only in the note.
  }
  if (const JsonNode rename = node["rename"]; !rename.is_null()) {
    row.rename = Rename{rename["from"].text(), rename["to"].text()};
  }
  return row;
}

}  // namespace

bool is_gate_json(std::string_view text) {
  try {
    return parse_json(text)["format"] == kGateFormat.name;
  } catch (const UsageError&) {
    return false;
  }
}

GateResult gate_from_json(std::string_view text, const std::string& origin) {
  const Json json = parse_json(text, origin);
  const JsonNode root(json, origin);
  root.require_format(kGateFormat);
  GateResult result{.command = root["command"].text(),
                    .old_label = root["old"].text(),
                    .new_label = root["new"].text(),
                    .rows = root["rows"].elements(decode_gate_row),
                    .notices = root["notices"].texts()};
  root["rows"].require(!result.rows.empty(), "at least one row");
  if (enumerator_in(root["verdict"], Verdict::kInvalid) != worst_of(result.rows)) {
    root["verdict"].fail("it is not the verdict of the worst row");
  }
  if (!root["inconclusive"].is_null()) {
    result.on_inconclusive =
        static_cast<OnInconclusive>(root["inconclusive"].one_of({"warn", "pass", "fail"}));
  }
  for (const JsonNode& detail : root["details"].members()) {
    const Json& value = detail.json();
    if (value.is_number() || value.is_string()) {
      result.details.push_back({detail.key(), detail.number_or_text()});
    } else {
      result.other_details.push_back({detail.key(), value.dump()});
    }
  }
  return result;
}

}  // namespace tare::gate
