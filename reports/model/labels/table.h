// A table of cells and metrics, before it is laid out for a terminal or a page.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "reports/model/labels/cells.h"
#include "reports/model/labels/columns.h"

namespace tare::reports {

// Tables that share this list give a repeated footnote one number, which is its index + 1.
using Footnotes = std::vector<std::string>;
using Marks = std::vector<std::size_t>;

struct Entry {
  const Metric* metric = nullptr;  // Null if the cell has no such metric.
  std::string value;               // "–" if the metric has no value.
  std::string tag;                 // "simulated" or "reported", if that is its source.
  Marks marks;
};

struct Row {
  std::vector<std::string> labels;
  std::vector<Entry> entries;  // One for each column.
};

struct Table {
  std::string workload;
  std::string settings;  // What the rows have in common, their repetitions included.
  std::vector<std::string> label_headings;
  std::vector<Column> columns;
  std::vector<Marks> column_marks;  // For each column, the footnotes that all its entries share.
  std::vector<Row> rows;
  std::vector<std::string> unmeasured;  // The headings of metrics that have a value in no row...
  Marks unmeasured_marks;               // ...and why.
};

// A row for each cell that succeeded. `cells` must be of one workload, and not empty.
Table make_table(const Cells& cells, const std::vector<Topic>& topics, Footnotes& footnotes);

// What the workload computed, in a line for each distinct outcome.
std::vector<std::string> describe_checks(const Cells& cells);

// Sentences that explain the values and intervals of these cells, and give their confidence.
std::string describe_intervals(const Cells& cells);

// "garbage, stw, live=1GiB": the workload, and what tells the cell from its others in `cells`.
std::string describe_cell(const Cell& cell, const Cells& cells);

}  // namespace tare::reports
