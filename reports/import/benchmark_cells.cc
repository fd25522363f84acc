#include "reports/import/benchmark_cells.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/import/gbench/gbench.h"
#include "reports/model/pairing.h"
#include "runtime/base/files.h"
#include "runtime/base/strings.h"

namespace tare::import {

bool is_json_with(std::string_view text, char bracket, std::string_view key) {
  text = trim(without_bom(text));
  const std::string quoted = fmt::format(R"("{}")", key);
  const std::size_t at = text.find(quoted);
  // tare's own results may hold a key of any name, as a parameter or a metric.
  return text.starts_with(bracket) && at != std::string_view::npos &&
         trim(text.substr(at + quoted.size(), 8)).starts_with(':') &&
         text.find(R"("tare-results")") > at;
}

results::Cell& BenchmarkCells::named(const std::string& name) {
  const auto [place, is_new] = places_.try_emplace(name, cells_.size());
  if (is_new) cells_.push_back({.name = name, .workload = name, .family = family_});
  return cells_[place->second];
}

results::Cell& BenchmarkCells::add(const std::string& name) {
  return named(gbench::numbered_name(name, ++namesakes_[name]));
}

std::vector<results::Cell> BenchmarkCells::finish() {
  for (results::Cell& cell : cells_) {
    if (cell.status != results::Status::kOk) cell.metrics.clear();
    for (Metric& metric : cell.metrics) {
      if (!metric.samples.empty()) {
        results::set_estimate(metric, stats::estimate_median(metric.samples));
      } else if (!metric.value) {
        metric.reason = "the file's value is not a finite number";
      }
    }
  }
  return std::move(cells_);
}

void add_sample(results::Cell& cell, const Metric& kind, double sample) {
  auto metric = std::ranges::find(cell.metrics, kind.name, &Metric::name);
  if (metric == cell.metrics.end()) metric = cell.metrics.insert(metric, kind);
  if (std::isfinite(sample)) metric->samples.push_back(sample);
}

Metric shown_metric(std::string name, std::string unit, Better better) {
  return {std::move(name), std::nullopt, std::move(unit), better, Source::kReported};
}

}  // namespace tare::import
