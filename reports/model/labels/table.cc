#include "reports/model/labels/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/formats/text.h"
#include "reports/model/labels/quantity.h"
#include "reports/stats/median.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

Cells succeeded(const Cells& cells) {
  return filter(cells, [](const Cell& cell) { return cell.status == results::Status::kOk; });
}

std::size_t repetitions_of(const Cell& cell) {
  if (is_log(cell)) return 0;
  std::size_t repetitions = 0;
  for (const Metric& metric : cell.metrics) {
    repetitions = std::max(repetitions, metric.samples.size());
  }
  return repetitions;
}

Entry make_entry(const Cell& cell, const Column& column, Footnotes& footnotes) {
  Entry entry{.metric = results::find(cell.metrics, column.metric)};
  if (entry.metric == nullptr) return entry;
  const Metric& metric = *entry.metric;
  const auto footnote = [&](const std::string& text) {
    entry.marks.push_back(add_once(footnotes, text) + 1);
  };
  if (measured(cell, column.metric) == nullptr) {
    entry.value = "–";
    footnote(metric.reason.empty() ? "no reason was recorded" : metric.reason);
    return entry;
  }
  entry.value = format_quantity(*metric.value, column.unit);
  if (is_second_hand(metric.source)) entry.tag = metric.source.text();
  if (is_log(cell) || is_benchmark(cell)) entry.tag.clear();  // The table's heading says so.
  if (!metric.note.empty()) footnote(metric.note);
  if (metrics::counts_failures(metric.name) && metric.low != metric.high) {
    footnote(
        fmt::format("the worst repetition, not the median: {} of {} had any",
                    std::ranges::count_if(metric.samples, [](double sample) { return sample > 0; }),
                    metric.samples.size()));
  }
  if (metric.coverage.value_or(1) < 1) {
    entry.tag = fmt::format("{:g}% covered", std::floor(1000 * *metric.coverage) / 10);
    footnote(
        "covered: the least share of a repetition for which the counter ran; its count is scaled "
        "up to the whole, unless noted");
  }
  const bool of_pauses =
      metric.name == metrics::kPauseP99Ns || metric.name == metrics::kSafepointP99Ns;
  if (of_pauses && metric.count > 0 && metric.count < 100) {
    footnote("the p99 of fewer than 100 pauses is their maximum");
  }
  return entry;
}

// If all the entries have the same footnotes, removes those and returns them for the heading.
Marks hoist_marks(std::vector<Entry>& entries) {
  const Marks* shared = nullptr;
  for (const Entry& entry : entries) {
    if (entry.metric == nullptr) continue;
    if (shared != nullptr && *shared != entry.marks) return {};
    shared = &entry.marks;
  }
  Marks marks = shared != nullptr ? *shared : Marks{};
  for (Entry& entry : entries) entry.marks.clear();
  return marks;
}

void add_column(Table& table, const Cells& cells, const Column& column, Footnotes& footnotes) {
  std::vector<Entry> entries;
  entries.reserve(cells.size());
  for (const Cell* cell : cells) entries.push_back(make_entry(*cell, column, footnotes));
  if (with_metric(cells, column.metric).empty()) {
    table.unmeasured.push_back(column.heading);
    std::set<std::size_t> marks(table.unmeasured_marks.begin(), table.unmeasured_marks.end());
    for (const Entry& entry : entries) marks.insert(entry.marks.begin(), entry.marks.end());
    table.unmeasured_marks.assign(marks.begin(), marks.end());
    return;
  }
  table.columns.push_back(column);
  table.column_marks.push_back(hoist_marks(entries));
  for (std::size_t i = 0; i < cells.size(); ++i) table.rows[i].entries.push_back(entries[i]);
}

}  // namespace

Table make_table(const Cells& cells, const std::vector<Topic>& topics, Footnotes& footnotes) {
  const Cells shown = succeeded(cells);
  const Cell& first = *cells.front();
  Dimensions dimensions = varying(cells);
  if (is_benchmark(first)) dimensions = {"workload"};
  if (is_log(first)) dimensions = {"input", "collector"};
  Table table{.workload = is_benchmark(first) ? first.family : first.workload,
              .settings = is_log(first) ? "each runtime's own word" : shared_settings(cells),
              .label_headings = is_benchmark(first) ? Dimensions{"benchmark"} : dimensions};
  std::set<std::size_t> repetitions;
  for (const Cell* cell : shown) repetitions.insert(repetitions_of(*cell));
  if (repetitions.size() > 1) {
    table.label_headings.emplace_back("repetitions");
  } else if (!repetitions.empty() && *repetitions.begin() > 0) {
    table.settings =
        join_nonempty({table.settings, count_of(*repetitions.begin(), "repetition")}, "; ");
  }
  for (const Cell* cell : shown) {
    Row& row = table.rows.emplace_back();
    for (const std::string& dimension : dimensions) {
      row.labels.push_back(marked_setting(*cell, dimension));
    }
    if (repetitions.size() > 1) row.labels.push_back(std::to_string(repetitions_of(*cell)));
  }
  for (const Column& column : columns_for(shown, topics)) {
    if (first.has(Trait::kEmptyBaseline) && column.metric == metrics::kOverheadRatio) continue;
    add_column(table, shown, column, footnotes);
  }
  return table;
}

std::vector<std::string> describe_checks(const Cells& cells) {
  std::vector<std::string> outcomes;
  std::vector<std::string> sorted_outcomes;
  std::vector<Cells> agreeing;
  for (const Cell* cell : succeeded(cells)) {
    std::vector<std::string> parts;
    parts.reserve(cell->checks.size());
    for (const auto& check : cell->checks) {
      parts.push_back(fmt::format("{}={}", check.name, check.value));
    }
    if (parts.empty()) continue;
    const std::string as_given = join_nonempty(parts, ", ");
    std::sort(parts.begin(), parts.end());  // Subjects may give the same checks in another order.
    const std::size_t index = add_once(sorted_outcomes, join_nonempty(parts, ", "));
    if (index == outcomes.size()) outcomes.push_back(as_given);
    agreeing.resize(outcomes.size());
    agreeing[index].push_back(cell);
  }
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const Dimensions own = without(varying(cells), varying(agreeing[i]));
    const std::string which = outcomes.size() > 1 ? label(*agreeing[i].front(), own) : "";
    outcomes[i] = fmt::format("checks ({}): {}",
                              join_nonempty({which, count_of(agreeing[i].size(), "cell")}, "; "),
                              outcomes[i]);
  }
  return outcomes;
}

std::string describe_intervals(const Cells& cells) {
  std::set<std::size_t> counts;
  for (const Cell* cell : succeeded(cells)) counts.insert(repetitions_of(*cell));
  counts.erase(0);
  if (counts.empty()) return "";
  Strings sentences;
  if (*counts.rbegin() > 1) {
    sentences.emplace_back("Figures are medians over repetitions, but for percentiles and maxima.");
  }
  Strings weak;
  for (const std::size_t count : counts) {
    const double confidence = stats::interval_confidence(count);
    if (count == 1 || confidence >= stats::kConfidence) continue;
    weak.push_back(fmt::format("{:g}% with {}", std::floor(1000 * confidence) / 10,
                               count_of(count, "repetition")));
  }
  if (stats::interval_confidence(*counts.rbegin()) >= stats::kConfidence) {
    sentences.push_back(fmt::format("Intervals have at least 95% confidence{}{}.",
                                    weak.empty() ? "" : ", or ", join_as_prose(weak)));
  } else if (!weak.empty()) {
    sentences.push_back(fmt::format("An interval's confidence is {}.", join_as_prose(weak)));
  }
  if (counts.contains(1)) {
    sentences.emplace_back("One repetition gives no interval, so its noise is unknown.");
  }
  if (stats::interval_confidence(*counts.rbegin()) < stats::kConfidence &&
      filter(cells, &Cell::is_sequential).empty()) {
    const bool of_benchmarks = filter(cells, is_benchmark).size() == cells.size();
    sentences.push_back(fmt::format("For 95%, pass {}6 or more.",
                                    of_benchmarks ? "--benchmark_repetitions=" : "--repetitions "));
  }
  return join(sentences, " ");
}

std::string describe_cell(const Cell& cell, const Cells& cells) {
  if (is_benchmark(cell)) return cell.name;
  const Cells others = filter(cells, [&](const Cell& c) { return c.workload == cell.workload; });
  Dimensions dimensions{"workload", "tracer", "collector"};
  if (is_command(cell)) std::erase(dimensions, "tracer");
  for (const std::string& dimension : varying(others)) add_once(dimensions, dimension);
  return label(cell, dimensions);
}

}  // namespace tare::reports
