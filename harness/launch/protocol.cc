#include "harness/launch/protocol.h"

#include <algorithm>
#include <cmath>

#include "reports/formats/json_reader.h"
#include "reports/model/undeclared_traits.h"
#include "runtime/base/errors.h"
#include "runtime/base/strings.h"
#include "tare/traits.h"

namespace tare::launch {
namespace {

constexpr std::size_t kProtocolDepthLimit = 16;

// What `read` makes of the document in `text`. A fault in it is the subject's, not the user's.
auto read_document(std::string_view text, auto read) {
  const char* prefix = "bad JSON: ";
  try {
    const Json json = parse_json(text, "", kProtocolDepthLimit);
    prefix = "";
    return read(JsonNode(json));
  } catch (const UsageError& error) {
    throw ProtocolError(prefix + without_controls(error.what()));
  }
}

// A subject in any language can write these exactly, even as doubles.
std::uint64_t read_count(const JsonNode& node) {
  const double value = node.json().is_number() ? node.number() : -1;
  node.require(value >= 0 && value < 0x1p53 && value == std::floor(value),
               "a whole number below 2^53");
  return static_cast<std::uint64_t>(value);
}

std::string read_choice(const JsonNode& node, const Strings& choices) {
  return choices[node.one_of(choices)];
}

std::vector<PluginName> read_plugin_names(const JsonNode& list) {
  std::vector<PluginName> names;
  for (const JsonNode& item : list.elements())
    names.push_back({item["kind"].text(), item["name"].text()});
  return names;
}

std::vector<Parameter> read_parameters(const JsonNode& list) {
  std::vector<Parameter> parameters;
  for (const JsonNode& item : list.elements()) {
    parameters.push_back({item["name"].text(), item["help"].text_or(""),
                          item["default"].text_or(""), item["smoke"].text_or(""),
                          item["full"].text_or(""), item["brief"].text_or("")});
  }
  return parameters;
}

PluginDescription read_plugin(const JsonNode& node) {
  PluginDescription plugin{node["name"].text(), node["summary"].text_or(""),
                           read_parameters(node["parameters"])};
  plugin.dumps = node["dumps"].json() == true;
  plugin.needs_trace = node["needs_trace"].json() == true;
  for (const JsonNode& value : node["promises"].members()) {
    Promise& promise = plugin.promises.emplace_back(Promise{value.key()});
    if (value.json().is_bool()) {
      promise.value = value.flag_or(false);
    } else if (value.json().is_number()) {
      promise.value = value.number();
    } else {
      promise.value = value.text();
    }
  }
  plugin.traits = node["traits"].texts();
  plugin.unavailable = node["unavailable"].text_or("");
  return plugin;
}

Metric read_metric(const JsonNode& node) {
  const JsonNode better = node["better"];
  Metric metric{.name = node.key(),
                .unit = node["unit"].text_or(""),
                .better = OpenEnum<Better>(
                    better.is_null() ? "" : read_choice(better, {"lower", "higher", "neither"})),
                .source = OpenEnum<Source>(node["source"].text_or("")),
                .note = node["note"].text_or("")};
  if (!node["count"].is_null()) metric.count = read_count(node["count"]);
  if (!node["coverage"].is_null()) metric.coverage = node["coverage"].number();
  if (node["value"].is_null()) {
    metric.reason = node["reason"].text_or("the subject gave no value and no reason");
  } else {
    metric.value = node["value"].number();
  }
  return metric;
}

Series read_series(const JsonNode& node) {
  Series series{.name = node.key(), .columns = node["columns"].texts()};
  series.rows = node["rows"].elements([&](const JsonNode& row) {
    row.require(row.json().is_array() && row.json().size() == series.columns.size(),
                "an array with one value for each column");
    return row.elements([](const JsonNode& field) {
      field.require(!field.is_null(), "a number or a string");
      return field.number_or_text();
    });
  });
  return series;
}

Manifest read_manifest_document(const JsonNode& root) {
  root.require_format({"tare-manifest", 1, "a manifest"});
  Manifest manifest{.tare_version = root["tare"].text_or(""),
                    .is_supplement = root["supplement"].json() == true,
                    .shapes = root["shapes"].texts(),
                    .built_in = read_plugin_names(root["built_in"]),
                    .outside = read_plugin_names(root["outside"])};
  for (const JsonNode& item : root["subjects"].elements()) {
    const bool is_builder = !item["builder"].is_null();
    manifest.subjects.push_back({item["tracer"].text(), item["collector"].text(),
                                 item[is_builder ? "builder" : "program"].text(), is_builder,
                                 item["sources"].texts()});
  }
  for (const JsonNode& item : root["conformance"].elements()) {
    manifest.conformance.push_back({read_choice(item["kind"], {"tracer", "collector", "probes"}),
                                    item["name"].text(), item["program"].text(),
                                    item["sources"].texts()});
  }
  for (const JsonNode& item : root["unavailable"].elements()) {
    manifest.unavailable.push_back(
        {item["kind"].text(), item["name"].text(), item["install"].text()});
  }
  return manifest;
}

Description read_description(const JsonNode& root) {
  root.require_format({"tare-subject-description", 1, "a subject's description"});
  Description description{.tracer = read_plugin(root["tracer"]),
                          .collector = read_plugin(root["collector"])};
  if (root["collector"]["traits"].is_null()) {
    description.collector.traits = results::undeclared_traits("", description.collector.name);
  }
  description.simulable = root["simulable"].json() != false;
  if (!root["build"].is_null()) {
    description.compiler = root["build"]["compiler"].text_or("");
    description.flags = root["build"]["flags"].text_or("");
  }
  for (const JsonNode& item : root["probes"].elements())
    description.probes.push_back(read_plugin(item));
  for (const JsonNode& item : root["workloads"].elements()) {
    description.workloads.push_back(
        {item["name"].text(), item["family"].text_or(""), item["summary"].text_or(""),
         item["input"].text_or(""), item["default_tracer"].text_or(kBaselineTracer),
         read_parameters(item["parameters"]), item["work_parameters"].texts(),
         item["traits"].is_null() ? results::undeclared_traits(item["name"].text(), "")
                                  : item["traits"].texts()});
  }
  return description;
}

Repetition read_repetition(const JsonNode& root) {
  root.require_format({"tare-subject-result", 1, "a subject's result"});
  Repetition result;
  result.status =
      *results::parse_status(read_choice(root["status"], {"ok", "failed", "out-of-memory"}));
  if (result.status != results::Status::kOk) {
    result.reason = root["reason"].text_or("the subject gave no reason");
    return result;
  }
  for (const JsonNode& check : root["checks"].members()) {
    result.checks.push_back({check.key(), read_count(check)});
  }
  root["checks"].require(!result.checks.empty(), "an object with at least one check");
  result.metrics = root["metrics"].members(read_metric);
  result.series = root["series"].members(read_series);
  return result;
}

}  // namespace

Manifest parse_manifest(std::string_view text) {
  return read_document(text, read_manifest_document);
}

Description parse_description(std::string_view text) {
  return read_document(text, read_description);
}

std::uint64_t parse_memory_bytes(std::string_view text) {
  return read_document(text, [](const JsonNode& root) {
    // An estimate may be larger than any whole number that JSON holds exactly.
    return static_cast<std::uint64_t>(std::clamp(root["memory_bytes"].number(), 0.0, 0x1p63));
  });
}

std::string parse_skip(std::string_view text) {
  return read_document(text, [](const JsonNode& root) { return root["skip"].text_or(""); });
}

Repetition parse_result(std::string_view text) { return read_document(text, read_repetition); }

}  // namespace tare::launch
