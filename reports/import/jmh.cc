// JMH's -rf json. Each benchmark, with its parameters and its mode, is a cell, and each measured
// iteration of each fork is a sample. A throughput becomes operations_per_second, and any other
// mode wall_ns.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/formats/json_reader.h"
#include "reports/import/benchmark_cells.h"
#include "reports/model/amounts.h"
#include "runtime/base/clock.h"

namespace tare::import {
namespace {

// JMH writes "NaN" in quotes.
double jmh_number(const JsonNode& node) {
  return node.json().is_string() ? std::nan("") : node.number();
}

// In the mode `sample`, an iteration is a histogram of pairs of a time and a count.
double mean_of_histogram(const JsonNode& histogram) {
  double sum = 0;
  double count = 0;
  for (const JsonNode& bin : histogram.elements()) {
    const std::vector<double> pair = bin.elements(&JsonNode::number);
    bin.require(pair.size() == 2, "a time and a count");
    sum += pair[0] * pair[1];
    count += pair[1];
  }
  return sum / count;
}

std::vector<double> jmh_samples(const JsonNode& metric) {
  const bool is_histogram = !metric["rawDataHistogram"].is_null();
  std::vector<double> samples;
  for (const JsonNode& fork : metric[is_histogram ? "rawDataHistogram" : "rawData"].elements()) {
    for (const JsonNode& iteration : fork.elements()) {
      samples.push_back(is_histogram ? mean_of_histogram(iteration) : jmh_number(iteration));
    }
  }
  if (samples.empty()) samples.push_back(jmh_number(metric["score"]));
  return samples;
}

void add_primary_metric(results::Cell& cell, const JsonNode& metric) {
  const Strings parts = split(metric["scoreUnit"].text(), '/');
  const bool is_throughput = parts.front() == "ops";
  const std::string& time = is_throughput ? parts.back() : parts.front();
  const std::optional<Amount> unit = amount_in(time == "min" ? "60s" : "1" + time);
  if (!unit || unit->unit != "ns") {
    metric["scoreUnit"].fail("it is neither a time for an operation nor operations in a time");
  }
  const double unit_ns = unit.value_or(Amount{}).value;
  const MetricInfo& row = is_throughput ? metrics::kOperationsPerSecond : metrics::kWallNs;
  for (const double sample : jmh_samples(metric)) {
    add_sample(cell, row.of(std::nullopt),
               sample * (is_throughput ? kNsPerSecond / unit_ns : unit_ns));
  }
}

void add_secondary_metric(results::Cell& cell, const JsonNode& metric) {
  const std::string key = metric.key();
  const Metric kind = key.ends_with("gc.alloc.rate.norm")
                          ? metrics::kBytesPerIter.of(std::nullopt)
                          : shown_metric(fmt::format("{} ({})", key, metric["scoreUnit"].text()));
  for (const double sample : jmh_samples(metric)) add_sample(cell, kind, sample);
}

}  // namespace

bool is_jmh(std::string_view text) {
  return is_json_with(text, '[', "benchmark") && is_json_with(text, '[', "mode");
}

results::Results read_jmh(std::string_view text, const std::string& origin) {
  const Json json = parse_json(text, origin);
  const std::vector<JsonNode> entries = JsonNode(json, origin).required_array().elements();
  std::map<std::string, Strings> modes;
  for (const JsonNode& entry : entries) {
    add_once(modes[entry["benchmark"].text()], entry["mode"].text());
  }
  BenchmarkCells cells(results::kJmhFamily);
  results::Results results;
  for (const JsonNode& entry : entries) {
    std::string name = entry["benchmark"].text();
    if (modes[name].size() > 1) name += "/" + entry["mode"].text();
    std::vector<results::Named<std::string>> params;
    for (const JsonNode& parameter : entry["params"].members()) {
      params.push_back({parameter.key(), parameter.text()});
    }
    std::ranges::sort(params, {}, &results::Named<std::string>::name);
    for (const auto& [key, value] : params) name += fmt::format("/{}={}", key, value);
    if (const std::uint64_t threads = entry["threads"].whole_or(1); threads > 1) {
      name += fmt::format("/threads:{}", threads);
    }
    results::Cell& cell = cells.add(name);
    cell.params = std::move(params);
    add_primary_metric(cell, entry["primaryMetric"]);
    for (const JsonNode& metric : entry["secondaryMetrics"].members()) {
      add_secondary_metric(cell, metric);
    }
    for (const auto& [fact, key] :
         {std::pair{"jmh_version", "jmhVersion"}, {"jdk_version", "jdkVersion"}}) {
      if (!entry[key].is_null()) results::add_if_new(results.build, {fact, entry[key].text()});
    }
  }
  results.cells = cells.finish();
  return results;
}

}  // namespace tare::import
