// Which metrics a table shows, under what headings.
#pragma once

#include <string>
#include <vector>

#include "reports/model/labels/cells.h"
#include "tare/metric_table.h"

namespace tare::reports {

std::vector<Topic> all_topics();

struct Column {
  std::string metric;
  std::string heading;
  Topic topic = Topic::kOther;
  std::string unit;  // As format_quantity() takes it.
};

Column column_of(const Metric& metric);

// A heading that can be understood without the neighbouring columns.
std::string title_of(const Column& column);

// The column's position in the order of the tables' columns. Metrics with no title come last.
std::size_t column_rank(const Column& column);

// A column for each metric of those topics that some cell has, in the order of `topics`.
std::vector<Column> columns_for(const Cells& cells, const std::vector<Topic>& topics);

}  // namespace tare::reports
