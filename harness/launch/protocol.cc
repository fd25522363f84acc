#include "harness/launch/protocol.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "runtime/base/messages.h"

namespace tare::launch {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kDeepestNesting = 16;
constexpr double kWholeLimit = 0x1p53;

// A JSON value that knows where it is, so that every complaint can say.
class Node {
 public:
  Node(const Json& json, std::string place) : json_(&json), place_(std::move(place)) {}

  const Json& json() const { return *json_; }
  [[noreturn]] void fail(std::string_view wanted) const {
    throw ProtocolError(
        fmt::format("{} must be {}", place_.empty() ? "the document" : place_, wanted));
  }

  // A member that is absent reads as null.
  Node operator[](const std::string& key) const {
    static const Json kAbsent;
    if (!json_->is_object()) fail("an object");
    const auto found = json_->find(key);
    return {found == json_->end() ? kAbsent : *found, place_.empty() ? key : place_ + "." + key};
  }
  bool is_null() const { return json_->is_null(); }

  std::string text() const {
    if (!json_->is_string()) fail("a string");
    return json_->get<std::string>();
  }
  std::string text_or(const char* absent) const { return is_null() ? absent : text(); }
  std::string one_of(const Strings& choices) const {
    if (!json_->is_string() || !contains(choices, text())) fail("one of: " + join(choices));
    return text();
  }
  double number() const {
    if (!json_->is_number()) fail("a number");
    return json_->get<double>();
  }
  std::uint64_t whole() const {
    const double value = json_->is_number() ? number() : -1;
    if (value < 0 || value >= kWholeLimit || value != std::floor(value)) {
      fail("a whole number below 2^53");
    }
    return static_cast<std::uint64_t>(value);
  }

  // Both take null as empty.
  std::vector<Node> items() const {
    if (!is_null() && !json_->is_array()) fail("an array");
    std::vector<Node> nodes;
    for (const Json& item : *json_)
      nodes.emplace_back(item, fmt::format("{}[{}]", place_, nodes.size()));
    return nodes;
  }
  Strings keys() const {
    if (!is_null() && !json_->is_object()) fail("an object");
    Strings names;
    for (auto member = json_->begin(); member != json_->end(); ++member)
      names.push_back(member.key());
    return names;
  }

 private:
  const Json* json_;
  std::string place_;
};

Json parse_json(std::string_view text) {
  try {
    // The library copies values recursively.
    return Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
      if (depth > kDeepestNesting) throw ProtocolError("the document is nested too deeply");
      return true;
    });
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // "[json.exception.KIND] CAUSE"
    throw ProtocolError("bad JSON: " +
                        without_controls(message.substr(message.find(' ') + 1, 300)));
  }
}

Node root_of(const Json& json, const std::string& format) {
  Node root(json, "");
  if (root["format"].json() != format) root["format"].fail(fmt::format("\"{}\"", format));
  if (root["version"].json() != 1) root["version"].fail("1, the only one that this tare reads");
  return root;
}

Strings read_texts(const Node& list) {
  Strings texts;
  for (const Node& item : list.items()) texts.push_back(item.text());
  return texts;
}

std::vector<PluginName> read_plugin_names(const Node& list) {
  std::vector<PluginName> names;
  for (const Node& item : list.items()) names.push_back({item["kind"].text(), item["name"].text()});
  return names;
}

std::vector<Parameter> read_parameters(const Node& list) {
  std::vector<Parameter> parameters;
  for (const Node& item : list.items()) {
    parameters.push_back({item["name"].text(), item["help"].text_or(""),
                          item["default"].text_or(""), item["smoke"].text_or(""),
                          item["full"].text_or("")});
  }
  return parameters;
}

PluginDescription read_plugin(const Node& node) {
  PluginDescription plugin{node["name"].text(), node["summary"].text_or(""),
                           read_parameters(node["parameters"])};
  plugin.dumps = node["dumps"].json() == true;
  plugin.needs_trace = node["needs_trace"].json() == true;
  for (const std::string& name : node["promises"].keys()) {
    const Node value = node["promises"][name];
    Promise& promise = plugin.promises.emplace_back(Promise{name});
    if (value.json().is_boolean()) {
      promise.value = value.json().get<bool>();
    } else if (value.json().is_number()) {
      promise.value = value.number();
    } else {
      promise.value = value.text();
    }
  }
  plugin.unavailable = node["unavailable"].text_or("");
  return plugin;
}

results::Metric read_metric(const std::string& name, const Node& node) {
  results::Metric metric{.name = name, .unit = node["unit"].text_or("")};
  metric.source = node["source"].text_or("");
  metric.note = node["note"].text_or("");
  if (!node["better"].is_null())
    metric.better = node["better"].one_of({"lower", "higher", "neither"});
  if (!node["count"].is_null()) metric.count = node["count"].whole();
  if (!node["coverage"].is_null()) metric.coverage = node["coverage"].number();
  if (node["value"].is_null()) {
    metric.reason = node["reason"].text_or("the subject gave no value and no reason");
  } else {
    metric.value = node["value"].number();
  }
  return metric;
}

results::Series read_series(const std::string& name, const Node& node) {
  results::Series series{.name = name};
  for (const Node& column : node["columns"].items()) series.columns.push_back(column.text());
  for (const Node& row : node["rows"].items()) {
    if (!row.json().is_array() || row.json().size() != series.columns.size()) {
      row.fail("an array with one value for each column");
    }
    std::vector<results::Value>& values = series.rows.emplace_back();
    for (const Json& value : row.json()) {
      if (value.is_string()) {
        values.emplace_back(value.get<std::string>());
      } else if (value.is_number()) {
        values.emplace_back(value.get<double>());
      } else {
        row.fail("made of numbers and strings");
      }
    }
  }
  return series;
}

}  // namespace

Manifest parse_manifest(std::string_view text) {
  const Json json = parse_json(text);
  const Node root = root_of(json, "tare-manifest");
  Manifest manifest{.tare_version = root["tare"].text_or(""),
                    .is_supplement = root["supplement"].json() == true,
                    .shapes = read_texts(root["shapes"]),
                    .built_in = read_plugin_names(root["built_in"]),
                    .outside = read_plugin_names(root["outside"])};
  for (const Node& item : root["subjects"].items()) {
    const bool is_builder = !item["builder"].is_null();
    manifest.subjects.push_back({item["tracer"].text(), item["collector"].text(),
                                 item[is_builder ? "builder" : "program"].text(), is_builder,
                                 read_texts(item["sources"])});
  }
  for (const Node& item : root["conformance"].items()) {
    manifest.conformance.push_back({item["kind"].one_of({"tracer", "collector", "probes"}),
                                    item["name"].text(), item["program"].text(),
                                    read_texts(item["sources"])});
  }
  for (const Node& item : root["unavailable"].items()) {
    manifest.unavailable.push_back(
        {item["kind"].text(), item["name"].text(), item["install"].text()});
  }
  return manifest;
}

Description parse_description(std::string_view text) {
  const Json json = parse_json(text);
  const Node root = root_of(json, "tare-subject-description");
  Description description{.tracer = read_plugin(root["tracer"]),
                          .collector = read_plugin(root["collector"])};
  description.simulable = root["simulable"].json() != false;
  if (!root["build"].is_null()) {
    description.compiler = root["build"]["compiler"].text_or("");
    description.flags = root["build"]["flags"].text_or("");
  }
  for (const Node& item : root["probes"].items()) description.probes.push_back(read_plugin(item));
  for (const Node& item : root["workloads"].items()) {
    description.workloads.push_back(
        {item["name"].text(), item["family"].text_or(""), item["summary"].text_or(""),
         item["input"].text_or(""), item["default_tracer"].text_or("null"),
         read_parameters(item["parameters"]), read_texts(item["work_parameters"])});
  }
  return description;
}

std::uint64_t parse_memory_bytes(std::string_view text) {
  const Json json = parse_json(text);
  const Node bytes = Node(json, "")["memory_bytes"];
  // An estimate may be larger than any whole number that JSON holds exactly.
  return static_cast<std::uint64_t>(std::clamp(bytes.number(), 0.0, 0x1p63));
}

std::string parse_skip(std::string_view text) {
  const Json json = parse_json(text);
  return Node(json, "")["skip"].text_or("");
}

Repetition parse_result(std::string_view text) {
  const Json json = parse_json(text);
  const Node root = root_of(json, "tare-subject-result");
  Repetition result;
  result.status = *results::parse_status(root["status"].one_of({"ok", "failed", "out-of-memory"}));
  if (result.status != results::Status::kOk) {
    result.reason = root["reason"].text_or("the subject gave no reason");
    return result;
  }
  const Node checks = root["checks"];
  for (const std::string& name : checks.keys())
    result.checks.push_back({name, checks[name].whole()});
  if (result.checks.empty()) checks.fail("an object with at least one check");
  for (const std::string& name : root["metrics"].keys()) {
    result.metrics.push_back(read_metric(name, root["metrics"][name]));
  }
  for (const std::string& name : root["series"].keys()) {
    result.series.push_back(read_series(name, root["series"][name]));
  }
  return result;
}

}  // namespace tare::launch
