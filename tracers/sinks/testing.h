// Reads what a sink reports.
#pragma once

#include <stdexcept>
#include <vector>

#include "tare/probe_sink.h"

namespace tare::sinks_testing {

using Rows = std::vector<std::vector<double>>;

template <class Sink>
ProbeAttachment attach(Sink& sink) {
  return {[](void* to, const ProbeHit& hit) noexcept { static_cast<Sink*>(to)->on_probe(hit); },
          &sink};
}

template <class Report>
Report reported(const auto& sink, std::string_view name) {
  std::vector<Report> all;
  sink.report(all);
  for (const Report& one : all) {
    if (one.name == name) return one;
  }
  throw std::out_of_range(std::string(name));
}

std::optional<double> figure(const auto& sink, std::string_view name) {
  return reported<Metric>(sink, name).value;
}

Rows rows(const auto& sink, std::string_view name) {
  Rows numbers;
  const auto series = reported<Series>(sink, name);
  for (const auto& values : series.rows) {
    std::vector<double>& row = numbers.emplace_back();
    for (const Series::Value& value : values) row.push_back(std::get<double>(value));
  }
  return numbers;
}

inline Settings with_parent(std::string parent) {
  return Settings({{.name = "parent", .value = std::move(parent)}});
}

}  // namespace tare::sinks_testing
