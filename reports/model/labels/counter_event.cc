#include "reports/model/labels/counter_event.h"

#include <map>

namespace tare::reports {

std::string counter_event(const Metric& metric) {
  constexpr std::string_view kMark = "event: ";
  if (metric.source != Source::kHardware || !metric.note.starts_with(kMark)) return {};
  return metric.note.substr(0, metric.note.find(';')).substr(kMark.size());
}

std::string counter_event_or(const Metric& metric, std::string_view otherwise) {
  const std::string meaning = counter_event(metric);
  return meaning.empty() ? std::string(otherwise) : meaning;
}

std::string counter_event_or(const Cells& cells, std::string_view metric,
                             std::string_view otherwise) {
  for (const Cell* cell : with_metric(cells, metric)) {
    std::string meaning = counter_event(*measured(*cell, metric));
    if (!meaning.empty()) return meaning;
  }
  return std::string(otherwise);
}

void separate_counter_events(results::Results& results) {
  std::map<std::string, std::string> first_meanings;
  for (Cell& cell : results.cells) {
    for (Metric& metric : cell.metrics) {
      const std::string meaning = counter_event(metric);
      if (meaning.empty()) continue;
      if (first_meanings.try_emplace(metric.name, meaning).first->second == meaning) continue;
      // What is added over a baseline is known by the end of its name.
      const std::size_t at = std::min(metric.name.rfind("_per_"), metric.name.size());
      metric.name.insert(at, " (" + meaning + ")");
    }
  }
}

}  // namespace tare::reports
