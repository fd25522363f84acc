// hyperfine's --export-json. Each command is a cell, and each of its runs a sample of wall_ns.
#include <fmt/core.h>

#include "reports/formats/json_reader.h"
#include "reports/import/benchmark_cells.h"
#include "runtime/base/clock.h"

namespace tare::import {

bool is_hyperfine(std::string_view text) {
  return is_json_with(text, '{', "results") && is_json_with(text, '{', "command");
}

results::Results read_hyperfine(std::string_view text, const std::string& origin) {
  const Json json = parse_json(text, origin);
  BenchmarkCells cells(results::kHyperfineFamily);
  for (const JsonNode& entry : JsonNode(json, origin)["results"].required_array().elements()) {
    results::Cell& cell = cells.add(entry["command"].text());
    for (const JsonNode& parameter : entry["parameters"].members()) {
      cell.params.push_back({parameter.key(), parameter.text()});
    }
    const std::vector<JsonNode> times = entry["times"].required_array().elements();
    entry["times"].require(!times.empty(), "at least one time");
    for (const JsonNode& time : times) {
      time.require(time.number() >= 0, "a time of 0 or more");
      add_sample(cell, metrics::kWallNs.of(std::nullopt), time.number() * kNsPerSecond);
    }
    Metric& cpu = cell.metrics.emplace_back(shown_metric(metrics::kCpuNs, "ns", Better::kLower));
    cpu.value = (entry["user"].number() + entry["system"].number()) * kNsPerSecond;
    cpu.note = "the mean: hyperfine keeps no run's own";
    for (const JsonNode& code : entry["exit_codes"].elements()) {
      if (code.number_or_null() == 0.0) continue;
      cell.status = results::Status::kFailed;
      cell.reason = code.is_null() ? "a signal ended one of its runs"
                                   : fmt::format("a run exited with code {}", code.number());
    }
  }
  return {.cells = cells.finish()};
}

}  // namespace tare::import
