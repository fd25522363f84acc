// All that tare knows about each of its metrics. The rows are in metric_table.def, and each is a
// constant here: metrics::kWallNs.of(ns) produces a figure, and value_of(cell, metrics::kWallNs)
// reads one. Outside subjects may report keys that have no row.
//
// Workloads and plug-ins include this from their .cc files only, so that a change to the table does
// not recompile every subject.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "tare/metrics.h"

namespace tare {

// The tables of a report, in their order.
enum class Topic : std::uint8_t {
  kCost,
  kTrace,
  kRetention,
  kPauses,
  kSafepoints,
  kStalls,
  kLatency,
  kHeap,
  kProcess,
  kCpuParts,
  kCounters,
  kCounterParts,
  kOther
};

// How the repetitions' values become one figure.
enum class Combine : std::uint8_t {
  kMedian,
  kWorst,  // For counts of failures: a median reads 0 if one process in four loses events.
};

// For a percentile that is taken over the observations of all repetitions: where they are.
struct Pooling {
  std::string_view series{};  // Empty if the metric is not pooled.
  std::string_view column{};
  double quantile = 0;
};

// What the gate does with a metric when no policy mentions it.
enum class Treatment : std::uint8_t {
  kOmitted,      // It repeats another metric, or explains rather than judges.
  kShown,        // Not gated.
  kPlain,        // Gated. The general tolerance replaces its own.
  kTail,         // Gated. The general tolerance can only widen its own.
  kIfSimulated,  // kPlain if simulated. A real cache is shared with other work, so else kShown.
  kIncidental,  // Shown, and gated only by a rule that names the benchmark. See Trait::kTakesTurns.
};

struct MetricInfo;

struct GateDefault {
  Treatment treatment = Treatment::kOmitted;
  double tolerance = 0.05;            // 1 allows a doubling.
  double floor = 0;                   // A smaller change always passes. In the metric's unit.
  const MetricInfo* noise = nullptr;  // Raises the floor, where a cell has that metric.
};

// A metric with no title is headed by its key, after those that have one.
struct ColumnInfo {
  Topic topic = Topic::kOther;
  std::string_view title{};
  std::string_view unit{};        // "times" or "share" to show a ratio as 1.5× or 50%.
  std::string_view full_title{};  // If `title` needs the neighbouring columns to be understood.
};

struct MetricInfo {
  std::string_view key;  // With a '*', the row is for a family: every key of that form.
  std::string_view unit;
  Better better;
  Source source;                 // The usual one. A producer that knows otherwise overrides it.
  std::string_view description;  // For the manual.
  ColumnInfo column{};
  GateDefault gate{};
  Combine combine = Combine::kMedian;
  Pooling pooling{};
  bool is_exact = false;     // The code alone decides it, so it can be gated across machines.
  bool is_maximum = false;   // Its value is the greatest repetition's, and a budget holds for each.
  bool needs_pause = false;  // A run that never paused may have no value for it.

  Metric of(std::optional<double> value) const {
    return {std::string(key), value, std::string(unit), better, source, {}, {}, 0, {}};
  }
  Metric missing(std::string reason) const {
    Metric metric = of(std::nullopt);
    metric.reason = std::move(reason);
    return metric;
  }

  constexpr bool is_family() const { return key.find('*') != std::string_view::npos; }
  constexpr bool matches(std::string_view name) const {
    const std::size_t star = key.find('*');
    if (star == std::string_view::npos) return name == key;
    return name.size() + 1 >= key.size() && name.starts_with(key.substr(0, star)) &&
           name.ends_with(key.substr(star + 1));
  }
  // For a family: the key with `stem` in place of the '*', and the stem of a key that it matches.
  std::string key_for(std::string_view stem) const {
    return std::string(key).replace(key.find('*'), 1, stem);
  }
  constexpr std::string_view stem_of(std::string_view name) const {
    return name.substr(key.find('*'), name.size() + 1 - key.size());
  }

  // A row serves wherever its key is wanted.
  // NOLINTBEGIN(google-explicit-constructor)
  constexpr operator std::string_view() const { return key; }
  operator std::string() const { return std::string(key); }
  // NOLINTEND(google-explicit-constructor)
  constexpr bool operator==(std::string_view name) const { return key == name; }
};

namespace metrics {

// Declared first, so that a row may refer to a later one.
#define TARE_METRIC(constant, ...) extern const MetricInfo constant;
#include "tare/metric_table.def"

#define TARE_METRIC(constant, key_, unit_, better_, source_, description_, ...) \
  inline constexpr MetricInfo constant{.key = key_,                             \
                                       .unit = unit_,                           \
                                       .better = Better::better_,               \
                                       .source = Source::source_,               \
                                       .description = description_,             \
                                       __VA_ARGS__};
#include "tare/metric_table.def"

inline constexpr const MetricInfo* kAll[] = {
#define TARE_METRIC(constant, ...) &constant,  // NOLINT(bugprone-macro-parentheses)
#include "tare/metric_table.def"
};

// The metric's own row, or else the first family that it belongs to, or else null.
constexpr const MetricInfo* find(std::string_view name) {
  for (const MetricInfo* row : kAll) {
    if (row->matches(name)) return row;
  }
  return nullptr;
}

// Whether the metric's own row, or any family that it belongs to, has the flag.
constexpr bool has(std::string_view name, bool MetricInfo::* flag) {
  for (const MetricInfo* row : kAll) {
    if (row->*flag && row->matches(name)) return true;
  }
  return false;
}

constexpr bool counts_failures(std::string_view name) {
  for (const MetricInfo* row : kAll) {
    if (row->combine == Combine::kWorst && row->matches(name)) return true;
  }
  return false;
}

}  // namespace metrics
}  // namespace tare
