// What the readers of other tools' benchmarks share.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "reports/model/results.h"
#include "tare/metric_table.h"

namespace tare::import {

// Whether `text` opens with that bracket, and has the key. It may still be malformed.
bool is_json_with(std::string_view text, char bracket, std::string_view key);

// Gathers each benchmark's samples, and makes cells of them in the order of first mention.
class BenchmarkCells {
 public:
  explicit BenchmarkCells(const char* family) : family_(family) {}

  // Each reference is valid until the next call of either.
  results::Cell& named(const std::string& name);
  // A name that is taken gets a number: "NAME #2".
  results::Cell& add(const std::string& name);

  // Each metric that has samples gets their median. A failed cell loses its metrics.
  std::vector<results::Cell> finish();

 private:
  const char* family_;
  std::vector<results::Cell> cells_;
  std::map<std::string, std::size_t> places_;
  std::map<std::string, unsigned> namesakes_;
};

// Adds `sample` to the cell's metric of that name, which starts as `kind`.
void add_sample(results::Cell& cell, const Metric& kind, double sample);

// For a figure that only explains, or of which the file has no samples. The gate only shows it.
Metric shown_metric(std::string name, std::string unit = {}, Better better = Better::kNeither);

}  // namespace tare::import
