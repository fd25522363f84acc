#include "harness/counters/reading.h"

#include <cmath>

#include "harness/counters/events/liveness.h"
#include "tare/metric_table.h"

namespace tare::counters {
namespace {

// A hybrid CPU's events are read one after another, so their times never add up exactly.
constexpr double kWholeCoverage = 0.999;

double coverage_of(const Tally& tally) {
  return tally.counted_ns >= kWholeCoverage * tally.wanted_ns ? 1
                                                              : tally.counted_ns / tally.wanted_ns;
}

bool is_scaled(const Encoding& counter) {
  return counter.scope != Encoding::Scope::kSomeCores && !counter.is_level;
}

std::string why_never_run(const Encoding& counter) {
  if (counter.scope != Encoding::Scope::kSystem && counter.events.at(0).cpu >= 0) {
    return "it never ran: no thread was on its CPU, or its PMU had no room";
  }
  if (counter.scope == Encoding::Scope::kSomeCores) {
    return "it never ran: no thread was on a kind of core that counts it, or its PMU had no room";
  }
  return counter.group != 0
             ? "its group opened but never ran, as the PMU never had room for all of it: split it"
             : "the PMU never had room for this event: pass fewer --counters";
}

Metric metric_of(const Encoding& counter, const Tally& tally) {
  const double coverage = coverage_of(tally);
  if (coverage == 0) return not_counted(counter, why_never_run(counter));
  Metric metric = not_counted(counter, "");
  metric.value = counter.scale * std::round(tally.count / (is_scaled(counter) ? coverage : 1));
  metric.coverage = coverage;
  return metric;
}

}  // namespace

void Tally::add(const Encoding& counter, const Reading& first, const Reading& last) {
  // On a hybrid CPU each event is enabled all the time, and runs only on its own kind of core. To
  // scale each by itself would count the thread's time once for every kind.
  const std::size_t sharing = counter.scope == Encoding::Scope::kSystem ? 1 : counter.events.size();
  count += static_cast<double>(last.count - (counter.is_level ? 0 : first.count));
  wanted_ns +=
      static_cast<double>(last.enabled_ns - first.enabled_ns) / static_cast<double>(sharing);
  counted_ns += static_cast<double>(last.running_ns - first.running_ns);
  has_events = true;
}

std::vector<Metric> counted(const Encoding& counter, const RoleTallies& tallies) {
  // Each role is scaled by its own coverage, as their rates differ. One that the counter never ran
  // for is taken to have had the others' rate.
  Tally all;
  double known_value = 0;
  double known_ns = 0;
  for (const Tally& tally : tallies.of) {
    all.wanted_ns += tally.wanted_ns;
    all.counted_ns += tally.counted_ns;
    if (const auto value = metric_of(counter, tally).value) {
      known_value += *value;
      known_ns += tally.wanted_ns;
    }
  }
  if (all.counted_ns == 0) return {not_counted(counter, why_never_run(counter))};
  std::vector<Metric> metrics{metric_of(counter, all)};
  metrics[0].value =
      counter.scale *
      std::round(known_value / counter.scale * (is_scaled(counter) ? all.wanted_ns / known_ns : 1));
  metrics[0].note = join_notes(counter.meaning_note(), counter.note);
  if (counter.is_hardware && known_value == 0 && null_if_silent(counter, metrics[0]))
    return metrics;
  if (counter.scope == Encoding::Scope::kSystem) return metrics;

  const auto add_part = [&](const MetricInfo& family, ThreadRole role) {
    Metric& part = metrics.emplace_back(metric_of(counter, tallies[role]));
    part.name = family.key_for(counter.name);
    part.note = join_notes(counter.meaning_note(),
                           counter.scope == Encoding::Scope::kSomeCores ? counter.note : "");
  };
  add_part(metrics::kMutatorCounts, ThreadRole::kMutator);
  add_part(metrics::kCollectorCounts, ThreadRole::kCollector);
  if (tallies[ThreadRole::kTracer].has_events)
    add_part(metrics::kTracerCounts, ThreadRole::kTracer);
  return metrics;
}

Metric not_counted(const Encoding& counter, std::string reason) {
  return {.name = counter.name,
          .unit = counter.unit,
          .source = counter.is_hardware ? Source::kHardware : Source::kSoftware,
          .reason = std::move(reason),
          .coverage = 0};
}

}  // namespace tare::counters
