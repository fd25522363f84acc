#include "harness/counters/reading.h"

#include <fmt/core.h>

#include <cerrno>
#include <cmath>
#include <cstring>

namespace tare::counters {
namespace {

Metric empty_metric(const Encoding& counter) {
  return {.name = counter.name,
          .unit = "count",
          .source = counter.needs_pmu() ? Source::kHardware : Source::kSoftware};
}

std::string cause_of(const Encoding& counter, int error, bool machine_has_pmu) {
  // First, because a refusal for want of privilege would hide it.
  if (counter.needs_pmu() && !machine_has_pmu) return "no hardware PMU: try --simulate";
  switch (error) {
    case ENOENT:
    case EOPNOTSUPP:
      return "this CPU's PMU has no such event: try --simulate";
    case EACCES:
      return fmt::format("not permitted: sudo sysctl kernel.perf_event_paranoid={}",
                         counter.counts_kernel ? 1 : 2);
    case EPERM:
      return "perf_event_open is forbidden here, as it is by Docker's default profile: "
             "add --cap-add PERFMON";
    case ENOSYS:
      return "this kernel has no perf_event_open";
    default:
      return fmt::format("perf_event_open failed: {}", std::strerror(error));
  }
}

}  // namespace

Metric counted_between(const Encoding& counter, const Reading& first, const Reading& last) {
  Metric metric = empty_metric(counter);
  const auto enabled_ns = static_cast<double>(last.enabled_ns - first.enabled_ns);
  const auto running_ns = static_cast<double>(last.running_ns - first.running_ns);
  if (running_ns == 0) {
    metric.reason = "the PMU never had room for this event: pass fewer --counters";
    return metric;
  }
  metric.value =
      std::round(static_cast<double>(last.count - first.count) * (enabled_ns / running_ns));
  metric.note = counter.note;
  if (running_ns < 0.999 * enabled_ns) {
    metric.note += fmt::format("{}scaled up from {:.0f}% of the time",
                               metric.note.empty() ? "" : "; ", 100 * running_ns / enabled_ns);
  }
  return metric;
}

Metric not_counted(const Encoding& counter, int error, bool machine_has_pmu) {
  Metric metric = empty_metric(counter);
  metric.reason = cause_of(counter, error, machine_has_pmu);
  return metric;
}

}  // namespace tare::counters
