#include "harness/measure/repetition/counting.h"

#include <algorithm>

#include "harness/counters/events/encoders.h"
#include "harness/counters/events/liveness.h"
#include "harness/measure/repetition/checks.h"

namespace tare::measure {
namespace {

bool is_performance_counter(const Metric& metric) {
  return metric.coverage || metric.source == Source::kHardware;
}

bool was_counted_by_pmu(const Metric& metric) {
  return metric.source == Source::kHardware && metric.coverage > 0.0;
}

}  // namespace

bool used_the_pmu(const launch::Repetition& run) {
  return std::ranges::any_of(run.metrics, was_counted_by_pmu);
}

Strings counters_in(const launch::Repetition& run) {
  Strings names;
  for (const Metric& metric : run.metrics) {
    if (is_performance_counter(metric)) names.push_back(metric.name);
  }
  return names;
}

PlannedCell without_counters(PlannedCell cell) {
  cell.counters = {""};  // An empty list would stand for the default ones.
  return cell;
}

launch::Repetition join_counts(launch::Repetition timed, const launch::Repetition& counted) {
  if (timed.status != results::Status::kOk) return timed;
  if (const std::string odd = check_difference(timed, counted); !odd.empty()) {
    return {.status = results::Status::kFailed,
            .reason = "its checks differ between repetitions with and without counters: " + odd};
  }
  for (const Metric& metric : counted.metrics) {
    if (!is_performance_counter(metric)) continue;
    std::erase_if(timed.metrics, [&](const auto& own) { return own.name == metric.name; });
    timed.metrics.push_back(metric);
  }
  return timed;
}

void interpret_counters(const std::vector<unsigned>& cpus, launch::Repetition& run) {
  if (!used_the_pmu(run)) return;
  counters::Host host = counters::Host::read();
  if (!cpus.empty()) host.allowed_cpus = cpus;
  for (Metric& metric : run.metrics) {
    if (!was_counted_by_pmu(metric) || !metric.value) continue;
    const std::string name = metric.name.substr(0, metric.name.find_first_of(":#"));
    const auto counter = counters::encode_generic(name, host);
    if (!counter) continue;
    if (!metric.note.starts_with(counter->meaning_note())) {
      metric.note = counters::join_notes(counter->meaning_note(), metric.note);
    }
    if (metric.value == 0.0) counters::null_if_silent(*counter, metric);
  }
}

}  // namespace tare::measure
