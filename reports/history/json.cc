
#include "reports/formats/json.h"
#include "reports/history/descriptions.h"
#include "reports/history/page.h"

namespace tare::history {
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json change_json(const History& history, const Change& change) {
  const Metric& metric = *change.after.metric;
  return {{"cell", change.after.cell->name},
          {"label", history.cells[history.time_series[change.series].cell].name},
          {"metric", metric.name},
          {"unit", metric.unit},
          {"source", metric.source.text()},
          {"run", change.after.run + 1},
          {"commit", text_or_null(history.runs[change.after.run].commit)},
          {"previous_run", change.before.run + 1},
          {"previous_commit", text_or_null(history.runs[change.before.run].commit)},
          {"before", change.from},
          {"after", change.to},
          {"ratio", change.to / change.from},
          {"runs_before", change.runs_before},
          {"runs_after", change.runs_after},
          {"verdict", change.verdict()},
          {"nonconforming", change.after.cell->nonconforming},
          {"text", describe_change(history, change)}};
}

}  // namespace

std::string history_json(const History& history, const reports::Report& report) {
  Json json{{"format", "tare-history"},    {"version", 1},
            {"report", report.page},       {"plots", report.plots},
            {"warnings", report.warnings}, {"runs", Json::array()},
            {"changes", Json::array()}};
  for (const Run& run : history.runs) {
    json["runs"].push_back({{"run", json["runs"].size() + 1},
                            {"file", run.file},
                            {"commit", text_or_null(run.commit)},
                            {"started", text_or_null(run.results.started)},
                            {"machine", run.machine + 1},
                            {"machine_changes", run.machine_changes},
                            {"setup_changes", run.setup_changes}});
  }
  for (const Change& change : history.changes) {
    json["changes"].push_back(change_json(history, change));
  }
  json["figures"] = history.time_series.size();
  json["figures_tested"] = history.tested_series();
  return json.dump({.indent = 2}) + "\n";
}

}  // namespace tare::history
