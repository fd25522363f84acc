#include "reports/model/labels/columns.h"

#include <algorithm>
#include <string_view>

#include "reports/formats/text.h"
#include "reports/model/labels/counter_event.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

// The metric's row, if that gives it a title.
const MetricInfo* titled_row(std::string_view name) {
  const MetricInfo* row = metrics::find(name);
  return row != nullptr && !row->column.title.empty() ? row : nullptr;
}

// The heading of the counter that `metric`, a member of `family`, is derived from.
std::string counter_heading(const Metric& metric, const MetricInfo& family) {
  const std::string_view counter = family.stem_of(metric.name);
  const MetricInfo* row = titled_row(counter);
  return counter_event_or(metric, row != nullptr ? row->column.title : counter);
}

// Sets the topic and heading of a counter that has no title in the table of metrics: one kind of
// thread's share, the increase over the baseline, or a counter that the user asked for.
void place_counter(const Metric& metric, Column& column) {
  for (const auto& [family, threads] : {std::pair{metrics::kMutatorCounts, " in mutator threads"},
                                        {metrics::kCollectorCounts, " in collector threads"}}) {
    if (!family.matches(metric.name)) continue;
    column.topic = Topic::kCounterParts;
    column.heading = counter_heading(metric, family) + threads;
    return;
  }
  for (const auto& [family, per] :
       {std::pair{metrics::kAddedPerEvent, "/event"}, {metrics::kAddedPerOperation, "/op"}}) {
    if (!family.matches(metric.name)) continue;
    column.heading = "+" + counter_heading(metric, family) + per;
    if (!metric.value) column.topic = Topic::kOther;  // Its counter already says why.
    return;
  }
  const std::string event = counter_event(metric);
  if (metric.name.find(event) == std::string::npos) column.heading += " (" + event + ")";
}

// The cell's metric of that name, preferring one with a value, which is sure to have its unit.
const Metric* example_of(const Cells& cells, const std::string& name) {
  const Metric* example = nullptr;
  for (const Cell* cell : cells) {
    if (const Metric* metric = measured(*cell, name)) return metric;
    if (example == nullptr) example = results::find(cell->metrics, name);
  }
  return example;
}

}  // namespace

Column column_of(const Metric& metric) {
  if (const MetricInfo* row = titled_row(metric.name)) {
    return {metric.name, counter_event_or(metric, row->column.title), row->column.topic,
            row->column.unit.empty() ? metric.unit : std::string(row->column.unit)};
  }
  Column column{metric.name, metric.name, Topic::kOther, metric.unit};
  if (metric.source == Source::kHardware || metric.source == Source::kSimulated)
    column.topic = Topic::kCounters;
  if (metric.coverage) column.topic = Topic::kCounters;
  if (column.topic == Topic::kCounters) place_counter(metric, column);
  if (metric.unit.ends_with("/s")) {
    column.topic = Topic::kCost;
    if (metrics::kRates.matches(metric.name)) {
      column.heading = std::string(metrics::kRates.stem_of(metric.name)) + "/s";
      if (metric.unit == "1/s") column.unit = "count";
    }
  }
  return column;
}

std::string title_of(const Column& column) {
  if (column.topic == Topic::kCpuParts) return "CPU time (" + column.heading + ")";
  const MetricInfo* row = titled_row(column.metric);
  if (row == nullptr || row->column.full_title.empty()) return column.heading;
  return std::string(row->column.full_title);
}

std::size_t column_rank(const Column& column) {
  return std::ranges::find(metrics::kAll, titled_row(column.metric)) - std::begin(metrics::kAll);
}

std::vector<Topic> all_topics() {
  std::vector<Topic> topics;
  for (int i = 0; i <= static_cast<int>(Topic::kOther); ++i)
    topics.push_back(static_cast<Topic>(i));
  return topics;
}

std::vector<Column> columns_for(const Cells& cells, const std::vector<Topic>& topics) {
  std::vector<std::string> names;
  for (const MetricInfo* row : metrics::kAll) {
    if (!row->column.title.empty()) names.emplace_back(row->key);
  }
  for (const Cell* cell : cells) {
    for (const Metric& metric : cell->metrics) add_once(names, metric.name);
  }
  std::vector<Column> columns;
  for (const Topic topic : topics) {
    for (const std::string& name : names) {
      const Metric* example = example_of(cells, name);
      if (example == nullptr) continue;
      Column column = column_of(*example);
      if (column.topic == topic) columns.push_back(std::move(column));
    }
  }
  return columns;
}

}  // namespace tare::reports
