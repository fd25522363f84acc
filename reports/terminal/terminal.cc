#include "reports/terminal/terminal.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/formats/text.h"
#include "reports/model/answers/phrases.h"
#include "reports/model/labels/conformance_summary.h"
#include "reports/model/labels/display.h"
#include "reports/model/labels/quantity.h"
#include "reports/model/labels/table.h"
#include "reports/model/missing.h"
#include "reports/terminal/text_columns.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

constexpr std::size_t kLabelWidth = 32;

std::string bracketed(const Marks& marks) {
  std::string text;
  for (const std::size_t mark : marks) text += fmt::format("[{}]", mark);
  return text;
}

std::string interval_text(const Entry& entry, const Column& column) {
  if (entry.metric == nullptr || !entry.metric->value) return "";
  const std::string interval = format_interval(*entry.metric, column.unit);
  return interval.empty() ? "" : fmt::format("({})", interval);
}

TextColumn metric_column(const Table& table, std::size_t index) {
  const Column& column = table.columns[index];
  TextColumn values;
  TextColumn details;
  for (const Row& row : table.rows) {
    const Entry& entry = row.entries[index];
    values.push_back(printable(entry.value));
    details.push_back(printable(
        join_nonempty({interval_text(entry, column), entry.tag, bracketed(entry.marks)}, " ")));
  }
  values = padded(values, Align::kRight);
  TextColumn lines{join_nonempty(
      {elide(column.heading, kLabelWidth), bracketed(table.column_marks[index])}, " ")};
  for (std::size_t i = 0; i < values.size(); ++i)
    lines.push_back(join_nonempty({values[i], details[i]}, " "));
  return padded(lines, Align::kLeft);
}

std::vector<TextColumn> label_columns(const Table& table) {
  const std::size_t width =
      table.label_headings.size() == 1 ? kLineWidth / 2 - kColumnGap : kLabelWidth;
  std::vector<TextColumn> columns;
  for (std::size_t i = 0; i < table.label_headings.size(); ++i) {
    TextColumn lines{elide(table.label_headings[i], kLabelWidth)};
    for (const Row& row : table.rows) lines.push_back(elide_label(row.labels[i], width));
    columns.push_back(padded(lines, Align::kLeft));
  }
  return columns;
}

// Splits the columns into blocks no wider than `max_width`, keeping a topic together where it can.
std::vector<std::vector<TextColumn>> pack(const Table& table, std::size_t max_width) {
  std::vector<std::vector<TextColumn>> blocks;
  for (std::size_t next = 0; next < table.columns.size();) {
    std::vector<TextColumn> columns;
    const Topic topic = table.columns[next].topic;
    for (; next < table.columns.size() && table.columns[next].topic == topic; ++next) {
      columns.push_back(metric_column(table, next));
    }
    if (blocks.empty() || width_of(blocks.back()) + width_of(columns) > max_width) {
      blocks.emplace_back();
    }
    for (const TextColumn& lines : columns) {
      if (!blocks.back().empty() && width_of(blocks.back()) + width_of({lines}) > max_width) {
        blocks.emplace_back();
      }
      blocks.back().push_back(lines);
    }
  }
  return blocks;
}

std::string experiment_text(const Cells& cells, Footnotes& footnotes) {
  std::vector<Topic> topics{Topic::kCost, Topic::kTrace, Topic::kRetention, Topic::kProcess};
  const auto pauses = [](const Cell& cell) { return value_of(cell, metrics::kPauseCount) > 0.0; };
  if (!filter(cells, pauses).empty()) topics.push_back(Topic::kPauses);
  append_all(topics, {Topic::kStalls, Topic::kLatency, Topic::kHeap, Topic::kCounters});
  if (is_benchmark(*cells.front())) topics.push_back(Topic::kOther);
  const Table table = make_table(cells, topics, footnotes);
  if (table.rows.empty()) return "";

  std::string out = paragraph("", join_nonempty({table.workload, table.settings}, ": "));
  const std::vector<TextColumn> labels = label_columns(table);
  for (const auto& block : pack(table, kLineWidth - std::min(width_of(labels), kLineWidth / 2))) {
    out += '\n';
    for (std::size_t line = 0; line <= table.rows.size(); ++line) {
      std::string figures = line_of(block, line);
      figures.erase(figures.find_last_not_of(' ') + 1);
      if (!figures.empty()) out.append(line_of(labels, line)).append(figures).append("\n");
    }
  }
  std::string remarks;
  if (!table.unmeasured.empty()) {
    remarks =
        paragraph("  ", fmt::format("not measured: {} {}", join_nonempty(table.unmeasured, ", "),
                                    bracketed(table.unmeasured_marks)));
  }
  for (const std::string& line : describe_checks(is_log(*cells.front()) ? Cells{} : cells))
    remarks += paragraph("  ", line);
  return join_nonempty({out, remarks}, "\n");
}

std::string conformance_text(const results::Results& results) {
  std::string out;
  for (const std::string& sentence : describe_conformance(results)) out += paragraph("", sentence);
  return out;
}

std::string failures_text(const Cells& cells) {
  std::string out;
  for (const Cell* cell : cells) {
    if (cell->status == results::Status::kOk) continue;
    out +=
        paragraph("", fmt::format("{}: {}", to_string(cell->status), describe_cell(*cell, cells)));
    out += paragraph("  ", cell->reason);
  }
  return out;
}

}  // namespace

std::string terminal_table(const results::Results& results) {
  const results::Results shown = for_display(results);
  const Cells cells = all_cells(shown);
  const std::string missing = paragraph("", results::describe_missing(results));
  if (cells.empty()) {
    return join_nonempty({"These results hold no cells.\n", conformance_text(shown), missing},
                         "\n");
  }
  Footnotes footnotes;
  std::vector<std::string> parts;
  for (const Cells& experiment : experiments(cells)) {
    parts.push_back(experiment_text(experiment, footnotes));
  }
  std::string notes;
  for (std::size_t i = 0; i < footnotes.size(); ++i) {
    notes += paragraph(fmt::format("[{}] ", i + 1), footnotes[i]);
  }
  notes += paragraph("", describe_intervals(cells));
  for (const std::string& sentence : describe_open_questions(shown))
    notes += paragraph("", sentence);
  append_all(parts, {notes, conformance_text(shown), failures_text(cells), missing});
  return join_nonempty(parts, "\n");
}

}  // namespace tare::reports
