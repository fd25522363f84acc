// The questions that a report answers, in the order that it answers them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/model/labels/comparisons.h"
#include "tare/metric_table.h"

namespace tare::reports {

// A metric that can answer a question, with the words for a sentence about it.
struct Measure {
  MetricInfo metric;
  std::string_view words;
};

struct ReportQuestion {
  std::string_view text;
  std::string_view explanation;  // For a reader who is new to the subject.
  std::string kind;              // What is compared: "tracer", "collector", "probes" or "command".
  // The answer is the first of these that the most plug-ins have.
  std::vector<Measure> measures;
  std::vector<MetricInfo> given_up;  // Shown beside it, the most telling first.
  std::vector<Comparison> (*comparisons_in)(const Cells&);
};

const std::vector<ReportQuestion>& report_questions();

// For the workloads that no other question is about.
const ReportQuestion& time_question();

}  // namespace tare::reports
