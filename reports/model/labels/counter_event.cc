#include "reports/model/labels/counter_event.h"

#include <map>

namespace tare::reports {

std::string counter_event(const Metric& metric) {
  constexpr std::string_view kMark = "event: ";
  if (metric.source != Source::kHardware || !metric.note.starts_with(kMark)) return {};
  return metric.note.substr(0, metric.note.find(';')).substr(kMark.size());
}

std::string counter_event_or(const Metric& metric, std::string_view otherwise) {
  const std::string event = counter_event(metric);
  return event.empty() ? std::string(otherwise) : event;
}

std::string counter_event_or(const Cells& cells, std::string_view metric,
                             std::string_view otherwise) {
  for (const Cell* cell : with_metric(cells, metric)) {
    std::string event = counter_event(*measured(*cell, metric));
    if (!event.empty()) return event;
  }
  return std::string(otherwise);
}

void separate_counter_events(results::Results& results) {
  std::map<std::string, std::string> first_events;
  for (Cell& cell : results.cells) {
    for (Metric& metric : cell.metrics) {
      const std::string event = counter_event(metric);
      if (event.empty()) continue;
      if (first_events.try_emplace(metric.name, event).first->second == event) continue;
      // A suffix such as "_per_event" must stay last, because it identifies the metric's family.
      const std::size_t at = std::min(metric.name.rfind("_per_"), metric.name.size());
      metric.name.insert(at, " (" + event + ")");
    }
  }
}

}  // namespace tare::reports
