// pytest-benchmark's JSON. Each test is a cell, and each of its rounds a sample of wall_ns.
// --benchmark-save leaves the rounds out, unless --benchmark-save-data is given too.
#include "reports/formats/json_reader.h"
#include "reports/import/benchmark_cells.h"
#include "runtime/base/clock.h"

namespace tare::import {

bool is_pytest(std::string_view text) { return is_json_with(text, '{', "machine_info"); }

results::Results read_pytest(std::string_view text, const std::string& origin) {
  const Json json = parse_json(text, origin);
  const JsonNode root(json, origin);
  BenchmarkCells cells(results::kPytestFamily);
  for (const JsonNode& entry : root["benchmarks"].required_array().elements()) {
    results::Cell& cell = cells.add(entry["fullname"].text());
    const JsonNode stats = entry["stats"];
    for (const JsonNode& time : stats["data"].elements()) {
      time.require(time.number() >= 0, "a time of 0 or more");
      add_sample(cell, metrics::kWallNs.of(std::nullopt), time.number() * kNsPerSecond);
    }
    if (!cell.metrics.empty()) continue;
    cell.metrics.push_back(metrics::kWallNs.of(stats["median"].number() * kNsPerSecond));
    cell.metrics.back().note = "the file has no rounds, so this is its median";
  }
  results::Results results{.cells = cells.finish()};
  const Json& machine = json["machine_info"];
  const auto add_fact = [](auto& facts, const char* name, const Json& value) {
    if (value.is_string()) facts.push_back({name, value.text()});
    if (value.is_number()) facts.push_back({name, value.number()});
  };
  add_fact(results.machine, "host_name", machine["node"]);
  add_fact(results.machine, "architecture", machine["machine"]);
  add_fact(results.machine, "cpu_model", machine["cpu"]["brand_raw"]);
  add_fact(results.machine, "cpu_count", machine["cpu"]["count"]);
  add_fact(results.build, "python_version", machine["python_version"]);
  add_fact(results.build, "project_commit", json["commit_info"]["id"]);
  return results;
}

}  // namespace tare::import
