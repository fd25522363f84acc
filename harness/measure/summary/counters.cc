#include "harness/measure/summary/counters.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "harness/counters/events/encoding.h"
#include "harness/measure/summary/summary.h"
#include "tare/metric_table.h"

namespace tare::measure {
namespace {

bool is_shown_over_baseline(const Metric& metric) {
  const std::string& name = metric.name;
  for (const MetricInfo& part :
       {metrics::kMutatorCounts, metrics::kCollectorCounts, metrics::kTracerCounts}) {
    if (part.matches(name)) return false;
  }
  return name == metrics::kInstructions ||
         name == metrics::kHardwareCounts.key_for(metrics::kInstructions) ||
         ((metric.coverage || metric.source == Source::kHardware ||
           metric.source == Source::kSimulated) &&
          (name.find("miss") != std::string::npos || name.find("MISS") != std::string::npos));
}

// If only one of two cells was simulated, their hardware counts have different names.
const Metric* counterpart_of(const Metric& own, const results::Cell& baseline) {
  const MetricInfo& beside = metrics::kHardwareCounts;
  const std::string plain(beside.matches(own.name) ? beside.stem_of(own.name) : own.name);
  for (const std::string& name : {plain, beside.key_for(plain)}) {
    const Metric* found = results::find(baseline.metrics, name);
    if (found != nullptr && found->value && found->source == own.source) return found;
  }
  return nullptr;
}

// Whether only some of the CPUs had the counter. The count then covers whatever part of the work
// the scheduler happened to put on those CPUs.
bool is_partial(const Metric& metric) {
  return metric.coverage.value_or(1) < 1 &&
         metric.note.find(counters::kNeverScaled) != std::string::npos;
}

// Fills in `added` with `own` less `base` for each unit of `work`. Returns why it can't, or
// nothing.
std::string take_differences(const Metric& own, const Metric* base, const Metric* work,
                             const char* per, Metric& added) {
  if (base == nullptr) return fmt::format("its baseline has no {} {}", own.source.text(), own.name);
  if (is_partial(own) || is_partial(*base)) {
    return fmt::format(
        "{} missed the part of the run that was on other CPUs, so it can't be subtracted: keep "
        "--cpus to those that count it",
        own.name);
  }
  if (work == nullptr || work->value.value_or(0) <= 0) return fmt::format("no {} was timed", per);
  // Samples are paired by their index, which equals the round only if every round gave a sample.
  if (own.source != Source::kSimulated && own.samples.size() != work->samples.size()) {
    return fmt::format("{} was not counted in every repetition", own.name);
  }
  for (std::size_t at = 0; at < std::min(own.samples.size(), base->samples.size()); ++at) {
    const double amount = own.source == Source::kSimulated ? *work->value : work->samples[at];
    if (amount > 0) added.samples.push_back((own.samples[at] - base->samples[at]) / amount);
  }
  if (added.samples.empty()) return fmt::format("no {} was timed", per);
  take_median(added);
  added.note = own.note;
  if (own.coverage) added.coverage = std::min(*own.coverage, base->coverage.value_or(1));
  return {};
}

bool lacks_a_round(const Metric* metric, const results::Cell& cell) {
  const Metric* wall = results::find(cell.metrics, metrics::kWallNs);
  return metric != nullptr && metric->source != Source::kSimulated && wall != nullptr &&
         metric->samples.size() < wall->samples.size();
}

}  // namespace

void add_counts_over_baseline(results::Cell& cell, const results::Cell* baseline,
                              const std::string& why_no_baseline) {
  std::vector<Metric> all_added;
  for (const Metric& own : cell.metrics) {
    if (!is_shown_over_baseline(own)) continue;
    const Metric* base = baseline != nullptr ? counterpart_of(own, *baseline) : nullptr;
    for (const auto& [family, per, work] :
         {std::tuple{metrics::kAddedPerEvent, "event", metrics::kEventsEmitted},
          {metrics::kAddedPerOperation, "operation", metrics::kOperations}}) {
      Metric added{.name = family.key_for(own.name),
                   .unit = own.unit,
                   .better = family.better,
                   .source = own.source};
      if (!own.value || baseline == nullptr) {
        added.reason = own.value ? why_no_baseline : own.reason;
      } else if (lacks_a_round(base, *baseline)) {
        added.reason =
            fmt::format("its baseline's {} was not counted in every repetition", own.name);
      } else {
        added.reason = take_differences(own, base, results::find(cell.metrics, work), per, added);
      }
      if (results::find(cell.metrics, added.name) == nullptr) all_added.push_back(std::move(added));
    }
  }
  cell.metrics.insert(cell.metrics.end(), all_added.begin(), all_added.end());
}

}  // namespace tare::measure
