
#include "reports/formats/json.h"
#include "reports/terminal/probe_answers.h"

namespace tare::reports {
namespace {

Json rows_as_objects(const Series& series) {
  Json rows = Json::array();
  for (const std::vector<results::Value>& values : series.rows) {
    Json& row = rows.push_back(Json::object());
    for (std::size_t at = 0; at < values.size(); ++at) {
      row[series.columns[at]] = values[at];
    }
  }
  return rows;
}

Json answer_json(const Strings& shown, const results::Cell& answer) {
  Json run{{"name", answer.name},      {"workload", answer.workload},
           {"tracer", answer.tracer},  {"collector", answer.collector},
           {"params", Json::object()}, {"status", to_string(answer.status)}};
  for (const auto& [name, value] : answer.params) run["params"][name] = value;
  if (answer.status != results::Status::kOk) run["reason"] = answer.reason;
  for (const std::string& name : shown) {
    if (const Series* series = results::find(answer.series, name)) {
      run[name] = rows_as_objects(*series);
    } else if (const Metric* metric = results::find(answer.metrics, name)) {
      run[name] = metric->value;
      if (!metric->value) run["reasons"][name] = metric->reason;
    }
  }
  return run;
}

}  // namespace

std::string answers_json(const std::string& analysis, const Strings& shown,
                         const std::vector<results::Cell>& answers) {
  Json all{
      {"format", "tare-probe"}, {"version", 1}, {"analysis", analysis}, {"runs", Json::array()}};
  for (const results::Cell& answer : answers) all["runs"].push_back(answer_json(shown, answer));
  return all.dump({.whole_as_integer = true}) + '\n';
}

}  // namespace tare::reports
