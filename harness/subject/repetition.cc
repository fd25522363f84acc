#include "harness/subject/repetition.h"

#include <fmt/core.h>
#include <valgrind/callgrind.h>

#include <algorithm>

#include "harness/subject/figures.h"
#include "runtime/base/clock.h"

namespace tare::subject {

Repetition::Repetition(const std::vector<counters::Encoding>& counters, AnySink& sink,
                       std::vector<pid_t> tools)
    : counters_(counters, std::move(tools)), sink_(sink) {}

void Repetition::start_timing() {
  {
    const counters::ActingForTracer acting;
    sink_.start_timing();
  }
  for (const auto& tell : before_timing_) tell();
  counters_.start();
  start_cpu_ns_ = process_cpu_ns();
  start_ns_ = monotonic_ns();
  CALLGRIND_START_INSTRUMENTATION;
}

void Repetition::stop_timing(std::uint64_t operations, std::uint64_t events) {
  CALLGRIND_STOP_INSTRUMENTATION;
  stop_ns_ = monotonic_ns();
  const std::uint64_t cpu_ns = process_cpu_ns() - start_cpu_ns_;
  counters_.stop();
  for (const auto& tell : after_timing_) tell();
  events += sink_.stop_timing();
  timed_events_ = events;
  add_work_figures({stop_ns_ - start_ns_, cpu_ns, operations, events}, *this);
  add_metric(peak_rss());
}

void Repetition::add_check(std::string_view name, std::uint64_t value) {
  outcome_.checks.emplace_back(name, value & ((std::uint64_t{1} << 53) - 1));
}

void Repetition::add_metric(Metric metric) { outcome_.metrics.push_back(std::move(metric)); }

void Repetition::add_series(Series series) { outcome_.series.push_back(std::move(series)); }

void Repetition::add_trace(FunctionRef<TraceTotals(TraceVisitor)> read_back,
                           const TracerConfig& config) {
  std::uint64_t readable_events = 0;
  const TraceTotals totals = read_back([&](const TraceRecord& /*record*/) { ++readable_events; });
  // The warm-up emits events too, so the tracer must account for at least the timed ones. If it
  // doesn't count the events that aged out, any number may have, provided that it kept newer ones.
  const std::uint64_t accounted =
      readable_events + totals.lost_events +
      totals.aged_out_events.value_or(readable_events != 0 ? timed_events_ : 0);
  if (accounted < timed_events_ && !is_switched_off(config.settings)) {
    throw CheckFailure(fmt::format("{} events were timed, but the tracer accounts for only {}",
                                   timed_events_, accounted));
  }
  add_trace_figures(totals, readable_events, config.budget_bytes, *this);
}

CellResult Repetition::finish() {
  if (start_ns_ == 0 || stop_ns_ < start_ns_) {
    throw CheckFailure("the workload did not call start_timing and then stop_timing");
  }
  if (std::none_of(outcome_.checks.begin(), outcome_.checks.end(),
                   [](const auto& check) { return check.first == "checksum"; })) {
    throw CheckFailure("the workload gave no checksum");
  }
  add_pause_figures(world_->pauses(), start_ns_, stop_ns_, *this);
  for (Metric& metric : counters_.metrics()) add_metric(std::move(metric));
  sink_.report_to(*this);
  return std::move(outcome_);
}

}  // namespace tare::subject
