#include <cmath>
#include <nlohmann/json.hpp>

#include "harness/cli/probe_answers.h"

namespace tare::cli {
namespace {

using Document = nlohmann::ordered_json;

// Counts and tasks' numbers read as integers.
Document plain_value(const results::Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  const double number = std::get<double>(value);
  if (number != std::floor(number) || std::abs(number) > 0x1p53) return number;
  return static_cast<std::int64_t>(number);
}

Document rows_as_objects(const results::Series& series) {
  Document rows = Document::array();
  for (const std::vector<results::Value>& values : series.rows) {
    Document& row = rows.emplace_back(Document::object());
    for (std::size_t at = 0; at < values.size(); ++at) {
      row[series.columns[at]] = plain_value(values[at]);
    }
  }
  return rows;
}

Document answer_json(const Strings& shown, const results::Cell& answer) {
  Document run{{"name", answer.name},          {"workload", answer.workload},
               {"tracer", answer.tracer},      {"collector", answer.collector},
               {"params", Document::object()}, {"status", to_string(answer.status)}};
  for (const auto& [name, value] : answer.params) run["params"][name] = value;
  if (answer.status != results::Status::kOk) run["reason"] = answer.reason;
  for (const std::string& name : shown) {
    if (const results::Series* series = results::find(answer.series, name)) {
      run[name] = rows_as_objects(*series);
    } else if (const results::Metric* metric = results::find(answer.metrics, name)) {
      run[name] = metric->value ? plain_value(*metric->value) : Document();
      if (!metric->value) run["reasons"][name] = metric->reason;
    }
  }
  return run;
}

}  // namespace

std::string answers_json(const std::string& analysis, const Strings& shown,
                         const std::vector<results::Cell>& answers) {
  Document all{{"format", "tare-probe"},
               {"version", 1},
               {"analysis", analysis},
               {"runs", Document::array()}};
  for (const results::Cell& answer : answers) all["runs"].push_back(answer_json(shown, answer));
  return all.dump(-1, ' ', false, Document::error_handler_t::replace) + '\n';
}

}  // namespace tare::cli
