#include <fmt/core.h>

#include "reports/formats/json_reader.h"
#include "reports/model/failure_counts.h"
#include "reports/model/format.h"
#include "reports/model/results.h"
#include "reports/model/undeclared_traits.h"

namespace tare::results {
namespace {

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
                .samples = node["samples"].elements(&JsonNode::number_or_nan)};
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

Cell decode_cell(const JsonNode& node) {
  return {.name = node["name"].text(),
          .workload = node["workload"].text(),
          .family = node["family"].text_or(""),
          .tracer = node["tracer"].text_or(""),
          .collector = node["collector"].text_or(""),
          .probes = node["probes"].text_or(""),
          .params = node["params"].members(
              [](const JsonNode& param) { return Named<std::string>{param.key(), param.text()}; }),
          .input = node["input"].text_or(""),
          .status = decode_status(node["status"]),
          .reason = node["reason"].text_or(""),
          .checks = node["checks"].members([](const JsonNode& check) {
            return Named<std::uint64_t>{check.key(), check.whole()};
          }),
          .metrics = node["metrics"].members(decode_metric),
          .series = node["series"].members(decode_series),
          .trace = node["trace"].text_or(""),
          .shard = node["shard"].unsigned_or(0),
          .traits = decode_traits(node)};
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

Named<Value> decode_fact(const JsonNode& node) { return {node.key(), node.number_or_text()}; }

std::optional<Shard> decode_shard(const JsonNode& node) {
  if (node.is_null()) return std::nullopt;
  Shard shard{.index = node["index"].unsigned_or(0),
              .count = node["count"].unsigned_or(0),
              .plan = node["plan"].text(),
              .cells = node["cells"].members([](const JsonNode& cell) {
                return Named<std::uint64_t>{cell.key(), cell.whole()};
              })};
  if (shard.index == 0 || shard.index > shard.count) {
    node.fail(fmt::format("there is no shard {} of {}", shard.index, shard.count));
  }
  return shard;
}

MergedShard decode_merged(const JsonNode& node) {
  return {.index = node["index"].unsigned_or(0),
          .machine = node["machine"].members(decode_fact),
          .started = node["started"].text_or("")};
}

Named<std::string> decode_missing(const JsonNode& node) {
  return {node["name"].text(), node["reason"].text_or("")};
}

}  // namespace

Results from_json(std::string_view text, const std::string& origin) {
  const Json json = parse_json(text, origin);
  const JsonNode root(json, origin);
  root.require_format(kFormat);
  return {.machine = root["machine"].members(decode_fact),
          .build = root["build"].members(decode_fact),
          .command = root["command"].text_or(""),
          .seed = root["seed"].whole_or(1),
          .cells = root["cells"].required_array().elements(decode_cell),
          .started = root["started"].text_or(""),
          .conformance = root["conformance"].elements(decode_check),
          .shard = decode_shard(root["shard"]),
          .merged = root["merged"].elements(decode_merged),
          .missing = root["missing"].elements(decode_missing)};
}

}  // namespace tare::results
