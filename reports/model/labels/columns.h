// Which metrics a table shows, under what headings.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "reports/model/labels/cells.h"

namespace tare::reports {

enum class Topic : std::uint8_t {
  kCost,
  kTrace,
  kRetention,
  kPauses,
  kSafepoints,
  kStalls,
  kLatency,
  kProcess,
  kCpuParts,
  kCounters,
  kCounterParts,
  kOther
};

std::vector<Topic> all_topics();

struct Column {
  std::string metric;
  std::string heading;
  Topic topic = Topic::kOther;
  std::string unit;  // As format_quantity() takes it.
};

Column column_of(const Metric& metric);

// Its heading, for where no other column stands beside it.
std::string title_of(const Column& column);

// Less for the metrics that tables put first, and most for those that tare doesn't know.
std::size_t prominence_of(const Column& column);

// A column for each metric of those topics that some cell has, in the order of `topics`.
std::vector<Column> columns_for(const Cells& cells, const std::vector<Topic>& topics);

}  // namespace tare::reports
