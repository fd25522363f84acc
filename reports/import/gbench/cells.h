// From the entries of a file's "benchmarks" to cells.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "reports/model/results.h"

namespace tare::gbench {

// A repetition or an aggregate.
struct Entry {
  std::string benchmark;  // Without an aggregate's suffix.
  // family_index and per_family_instance_index, which tell apart benchmarks that share a name.
  std::pair<double, double> instance;
  std::optional<std::string> aggregate;
  bool is_fraction = false;  // Its figures are ratios, as those of "cv" are.
  results::Status status = results::Status::kOk;
  std::string message;
  std::string label;
  std::string big_o;
  double threads = 1;
  // wall_ns and cpu_ns, then the counters. NaN for any that wasn't finite.
  std::vector<results::Named<double>> figures;
};

bool is_time(std::string_view figure);

std::vector<results::Cell> cells_of(const std::vector<Entry>& entries);

}  // namespace tare::gbench
