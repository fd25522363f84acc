#include "workloads/retention/retention_workload.h"

#include <algorithm>
#include <optional>

#include "runtime/base/clock.h"
#include "runtime/base/errors.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"
#include "workloads/retention/survival.h"

namespace tare {
namespace {

bool can_be_numbered(const EventInfo& event) {
  return retention::number_field(event) < event.fields.size();
}

shapes::Shape numbered_shape(const Settings& settings) {
  const shapes::Shape shape = shapes::shape_of(settings);
  if (can_be_numbered(shapes::info_of(shape))) return shape;
  throw UsageError("the shape '" + settings.text("shape") +
                       "' has no integer of 32 or 64 bits, in which to number its events",
                   "use " + shapes::names_in_words(can_be_numbered));
}

std::optional<std::uint32_t> number_in(const TraceRecord& record) {
  const std::size_t at = retention::number_field(*record.event);
  if (at >= record.fields.size()) return std::nullopt;
  const FieldValue& field = record.fields[at];
  if (const auto* value = std::get_if<std::uint64_t>(&field))
    return static_cast<std::uint32_t>(*value);
  if (const auto* value = std::get_if<std::int64_t>(&field))
    return static_cast<std::uint32_t>(*value);
  return std::nullopt;
}

std::uint32_t events_to_emit(const Settings& settings) {
  // The smallest shape has 8 bytes of fields, so this overfills the budget at least twice.
  return static_cast<std::uint32_t>(settings.text("events") == "auto"
                                        ? shapes::budget_of(settings) / 4
                                        : settings.count("events", 1, UINT32_MAX));
}

}  // namespace

WorkloadInfo RetentionWorkload::describe() {
  return {.family = "tracer microscope",
          .summary = "overfills the budget from many threads, and reads back what survives",
          .default_tracer = "compact",
          .parameters =
              {{"shape", shapes::names_in_words(can_be_numbered), "ints"},
               {"threads", "threads that emit, taking turns", "64", "8"},
               {"skew", "percent of the events that the busiest thread emits; 0 for even", "0"},
               {"pin", "on pins the threads round-robin over the CPUs; off lets them move", "on"},
               {"rate", "events a second, at which retention_ns states the window", "100k"},
               {"events", "events in all; auto is one for every 4 bytes of the budget", "auto"},
               {"budget", "memory for the trace, over all threads and CPUs", "4MiB", "512KiB"}},
          .traits = {Trait::kMicroscope, Trait::kEmptyBaseline, Trait::kTakesTurns}};
}

RetentionWorkload::RetentionWorkload(const WorkloadConfig& config)
    : config_(config),
      shape_(numbered_shape(config.settings)),
      threads_(static_cast<std::uint32_t>(config.settings.count("threads", 1, 1024))),
      pinned_(config.settings.choice("pin", {"off", "on"}) == 1),
      events_per_second_(config.settings.count("rate", 1, 1'000'000'000'000)),
      events_(events_to_emit(config.settings)),
      turns_(retention::plan_turns(events_, threads_, config.settings.number("skew", 0, 100),
                                   config.seed)) {
  if (pinned_) confinement_.emplace(threads_);
}

MemoryNeeds RetentionWorkload::memory_needs() const {
  return {.other_bytes = events_ / 8 + threads_ * 64 * kKiB};
}

bool RetentionWorkload::mark_survivor(const TraceRecord& record, const std::vector<TaskId>& tasks,
                                      std::vector<bool>& survives) const {
  const std::optional<std::uint32_t> number = number_in(record);
  if (!number || *number >= events_ || survives[*number]) return false;
  survives[*number] = true;
  std::uint64_t emitted = 0;
  shapes::with_event_type(
      shape_, [&]<Event E>(E /*type*/) { emitted = shapes::fingerprint(numbered<E>(*number)); });
  const auto turn = std::partition_point(
      turns_.begin(), turns_.end(), [&](const auto& some) { return some.end_event <= *number; });
  return shapes::fingerprint(*record.event, record.fields) == emitted &&
         record.context == TraceContext::kTask && record.context_id == tasks[turn->thread];
}

std::uint64_t RetentionWorkload::checksum() const {
  std::uint64_t checksum = 0;
  for (const retention::Turn& turn : turns_) {
    checksum = fold(fold(checksum, turn.thread), turn.end_event);
  }
  return checksum;
}

void RetentionWorkload::report(const std::vector<bool>& survives, Trial& trial) const {
  const std::uint64_t window = retention::gap_free_events(survives);
  Metric events = metrics::kRetentionEvents.of(window);
  Metric time = metrics::kRetentionNs.of(static_cast<double>(window) * kNsPerSecond /
                                         static_cast<double>(events_per_second_));
  time.note = "at " + config_.settings.text("rate") + " events a second";
  if (window == events_)
    time.note = events.note = "every event survived, so this is only a lower bound";
  trial.add_metric(std::move(events));
  trial.add_metric(std::move(time));
  trial.add_series(retention::survival_by_age(survives));
}

}  // namespace tare
