#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "reports/model/failure_counts.h"
#include "reports/model/format.h"
#include "reports/model/node.h"
#include "reports/model/results.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"

namespace tare::results {
namespace {

constexpr int kDeepestNesting = 32;

Metric decode_metric(const Node& node) {
  Metric metric{
      .name = node.key(),
      .value = node["value"].number_or_empty(),
      .low = node["low"].number_or_empty(),
      .high = node["high"].number_or_empty(),
      .unit = node["unit"].text_or_empty(),
      .better = node["better"].text_or_empty(),
      .source = node["source"].text_or_empty(),
      .samples = node["samples"].elements([](const Node& sample) { return sample.number(); }),
      .reason = node["reason"].text_or_empty(),
      .note = node["note"].text_or_empty(),
      .count = node["count"].whole_or(0),
      .coverage = node["coverage"].number_or_empty()};
  take_worst_of_failures(metric);  // Older files hold the median.
  return metric;
}

Series decode_series(const Node& node) {
  Series series{.name = node.key()};
  series.columns = node["columns"].elements([](const Node& column) { return column.text(); });
  series.rows = node["rows"].elements([&](const Node& row) {
    auto values = row.elements([](const Node& field) { return field.value(); });
    if (values.size() != series.columns.size()) {
      row.fail(fmt::format("{} values for {} columns", values.size(), series.columns.size()));
    }
    return values;
  });
  return series;
}

Status decode_status(const Node& node) {
  const auto status = parse_status(node.text());
  if (!status) node.fail(dump(node.text()) + " is not ok, failed, out-of-memory or skipped");
  return *status;
}

Cell decode_cell(const Node& node) {
  return {.name = node["name"].text(),
          .workload = node["workload"].text(),
          .family = node["family"].text_or_empty(),
          .tracer = node["tracer"].text_or_empty(),
          .collector = node["collector"].text_or_empty(),
          .probes = node["probes"].text_or_empty(),
          .params = node["params"].members(
              [](const Node& param) { return Named<std::string>{param.key(), param.text()}; }),
          .input = node["input"].text_or_empty(),
          .status = decode_status(node["status"]),
          .reason = node["reason"].text_or_empty(),
          .checks = node["checks"].members(
              [](const Node& check) { return Named<std::uint64_t>{check.key(), check.whole()}; }),
          .metrics = node["metrics"].members(decode_metric),
          .series = node["series"].members(decode_series),
          .trace = node["trace"].text_or_empty(),
          .shard = node["shard"].small_or(0)};
}

ConformanceCheck decode_check(const Node& node) {
  const auto result = parse_check_result(node["result"].text());
  if (!result) node["result"].fail("it is not pass, fail, not-promised or skipped");
  return {.kind = node["kind"].text(),
          .plugin = node["plugin"].text(),
          .name = node["name"].text(),
          .result = *result,
          .detail = node["detail"].text_or_empty(),
          .requirement = node["requirement"].text_or_empty(),
          .promises = node["promises"].elements([](const Node& name) { return name.text(); }),
          .promised = node["promised"].flag_or(*result != CheckResult::kNotPromised),
          .seed = node["seed"].whole_or(0),
          .runs = node["runs"].small_or(0),
          .failures = node["failures"].small_or(0),
          .seconds = node["seconds"].number_or_empty().value_or(0),
          .command = node["command"].text_or_empty()};
}

Named<Value> decode_fact(const Node& node) { return {node.key(), node.value()}; }

std::optional<Shard> decode_shard(const Node& node) {
  if (node.is_null()) return std::nullopt;
  Shard shard{.index = node["index"].small_or(0),
              .count = node["count"].small_or(0),
              .plan = node["plan"].text(),
              .cells = node["cells"].members(
                  [](const Node& cell) { return Named<std::uint64_t>{cell.key(), cell.whole()}; })};
  if (shard.index == 0 || shard.index > shard.count) {
    node.fail(fmt::format("there is no shard {} of {}", shard.index, shard.count));
  }
  return shard;
}

MergedShard decode_merged(const Node& node) {
  return {.index = node["index"].small_or(0),
          .machine = node["machine"].members(decode_fact),
          .started = node["started"].text_or_empty()};
}

Named<std::string> decode_missing(const Node& node) {
  return {node["name"].text(), node["reason"].text_or_empty()};
}

// The library copies nested values recursively, so a deep enough file would overflow the stack.
void refuse_deep_nesting(std::string_view text, const std::string& origin) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') quoted = !quoted;
    if (quoted) {
      if (text[i] == '\\') ++i;
    } else if (text[i] == ']' || text[i] == '}') {
      --depth;
    } else if ((text[i] == '[' || text[i] == '{') && ++depth > kDeepestNesting) {
      throw UsageError(fmt::format("{}: at byte {}: nested deeper than the limit of {}", origin, i,
                                   kDeepestNesting));
    }
  }
}

Json parse(std::string_view text, const std::string& origin) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw UsageError(origin + ": the file is UTF-16", "save it as UTF-8");
  }
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    throw UsageError(origin + ": the file is empty");
  }
  refuse_deep_nesting(text, origin);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    // Drops the exception's id, and the input that it quotes, which may be long or binary.
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find("] ") + 2);
    throw UsageError(
        fmt::format("{}: {:.200}", origin, cause.substr(0, cause.find("; last read"))));
  }
}

}  // namespace

Json parse_document(std::string_view text, const std::string& origin) {
  return parse(without_bom(text), origin);
}

Results from_json(std::string_view text, const std::string& origin) {
  const Json json = parse_document(text, origin);
  if (!json.contains("format") || json["format"] != kFormat) {
    throw UsageError(
        fmt::format(R"({}: not tare's results: it lacks "format": "{}")", origin, kFormat),
        "give the results.json that 'tare run' wrote");
  }
  const Node root(json, origin);
  if (const std::uint64_t version = root["version"].whole(); version != kVersion) {
    throw UsageError(fmt::format("{}: these results are version {}, and this tare reads version {}",
                                 origin, version, kVersion),
                     version > kVersion ? "read them with a newer tare" : "");
  }
  root["cells"].require(!root["cells"].is_null(), "an array");
  return {.machine = root["machine"].members(decode_fact),
          .build = root["build"].members(decode_fact),
          .command = root["command"].text_or_empty(),
          .seed = root["seed"].whole_or(1),
          .cells = root["cells"].elements(decode_cell),
          .started = root["started"].text_or_empty(),
          .conformance = root["conformance"].elements(decode_check),
          .shard = decode_shard(root["shard"]),
          .merged = root["merged"].elements(decode_merged),
          .missing = root["missing"].elements(decode_missing)};
}

}  // namespace tare::results
