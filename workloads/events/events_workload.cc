#include "workloads/events/events_workload.h"

#include <chrono>
#include <cmath>

#include "runtime/base/percentile.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare {
namespace {

constexpr std::uint64_t kMostTailEvents = 200'000;
constexpr std::uint64_t kSmallestEventBytes = 4;

std::uint64_t time_of(FunctionRef<void(std::uint64_t)> loop, std::uint64_t count) {
  const std::uint64_t start_ns = monotonic_ns();
  loop(count);
  return monotonic_ns() - start_ns;
}

std::uint64_t events_to_time(const Settings& settings, std::uint64_t rate) {
  if (rate == 0) return settings.count("events", 2, 1'000'000'000'000);
  return static_cast<std::uint64_t>(
      std::ceil(settings.number("seconds", 0.001, 3600) * static_cast<double>(rate)));
}

// Emits on a fixed schedule, so that a late wake-up doesn't lower the rate.
void emit_at_rate(FunctionRef<void(std::uint64_t)> emit, std::uint64_t count, std::uint64_t rate,
                  MutatorThread& thread) {
  const std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  for (std::uint64_t done = 0; done < count; ++done) {
    {
      const BlockingRegion sleeping(thread);
      std::this_thread::sleep_until(start + std::chrono::nanoseconds(done * kNsPerSecond / rate));
    }
    emit(1);
  }
}

}  // namespace

WorkloadInfo EventsWorkload::describe() {
  return {
      .family = "tracer microscope",
      .summary = "emits events flat out, for their cost beside the bare cost of the clock",
      .default_tracer = "compact",
      .parameters =
          {{"shape", shapes::names_in_words([](const EventInfo& /*any*/) { return true; }), "ints"},
           {"context", "task or cpu", "task"},
           {"threads", "threads emitting at once", "1"},
           {"events", "events timed on each thread", "5M", "50k", "20M", "1M"},
           {"rate",
            "max, or events a second on each thread, for bytes per event in a quiet program",
            "max"},
           {"seconds", "how long to emit at that rate, in place of `events`", "4", "0.05"}},
      .work_parameters = {"events", "seconds"},
      .traits = {Trait::kMicroscope, Trait::kEmptyBaseline}};
}

EventsWorkload::EventsWorkload(const WorkloadConfig& config)
    : config_(config),
      shape_(shapes::shape_of(config.settings)),
      on_cpu_(config.settings.choice("context", {"task", "cpu"}) == 1),
      threads_(config.settings.count("threads", 1, 1024)),
      rate_(config.settings.text("rate") == "max" ? 0
                                                  : config.settings.count("rate", 1, 1'000'000)),
      events_(events_to_time(config.settings, rate_)),
      // Enough to fill the budget once, so that every page has been touched and is being recycled.
      warm_up_events_(std::min(events_, shapes::budget_of(config.settings) / kSmallestEventBytes)),
      tail_events_(std::min(events_, kMostTailEvents)) {
  // With a rate, the trace must hold only the paced events.
  if (rate_ != 0) warm_up_events_ = tail_events_ = 0;
}

MemoryNeeds EventsWorkload::memory_needs() const {
  return {.other_bytes = threads_ * (tail_events_ * sizeof(std::uint32_t) + 64 * kKiB)};
}

std::uint64_t EventsWorkload::checksum_and_sort(std::vector<std::uint64_t>& prints) {
  std::uint64_t checksum = 0;
  for (const std::uint64_t print : prints) checksum = fold(checksum, print);
  std::sort(prints.begin(), prints.end());
  return checksum;
}

bool EventsWorkload::is_among(const TraceRecord& record,
                              const std::vector<std::uint64_t>& sorted_prints) {
  return std::binary_search(sorted_prints.begin(), sorted_prints.end(),
                            shapes::fingerprint(*record.event, record.fields));
}

EventsWorkload::Timeline::Timeline(const EventsWorkload& workload, Trial& trial)
    : workload_(workload),
      trial_(trial),
      barrier_(static_cast<std::ptrdiff_t>(workload.threads_)),
      times_(workload.threads_),
      ticks_(workload.threads_ * workload.tail_events_) {}

void EventsWorkload::Timeline::run_thread(std::size_t index, MutatorThread& thread,
                                          const Steps& steps) {
  const auto once_all_are_here = [&](auto action) {
    const BlockingRegion waiting(thread);
    barrier_.arrive_and_wait();
    if (index == 0) action();
    barrier_.arrive_and_wait();
  };
  const std::uint64_t events = workload_.events_;
  ThreadTimes& times = times_[index];

  steps.emit(workload_.warm_up_events_);
  steps.emit_timing_each(
      Ticks(ticks_).subspan(index * workload_.tail_events_, workload_.tail_events_));
  times.clock_ns = time_of(steps.read_clock, events / 2);
  once_all_are_here([&] {
    trial_.start_timing();
    process_cpu_ns_ = process_cpu_ns();
  });
  const std::uint64_t start_cpu_ns = thread_cpu_ns();
  if (workload_.rate_ == 0) {
    times.emit_ns = time_of(steps.emit, events);
  } else {
    emit_at_rate(steps.emit, events, workload_.rate_, thread);
  }
  times.emit_cpu_ns = thread_cpu_ns() - start_cpu_ns;
  once_all_are_here([&] {
    process_cpu_ns_ = process_cpu_ns() - process_cpu_ns_;
    trial_.stop_timing(events * times_.size(), events * times_.size());
  });
  times.clock_ns += time_of(steps.read_clock, events - events / 2);
}

std::uint64_t EventsWorkload::Timeline::emitted() const {
  return times_.size() * (workload_.warm_up_events_ + workload_.tail_events_ + workload_.events_);
}

void EventsWorkload::Timeline::report(bool has_clock) {
  if (workload_.rate_ != 0) return;  // A paced run mostly sleeps, so its times mean nothing.
  ThreadTimes sum;
  for (const ThreadTimes& times : times_) {
    sum.emit_ns += times.emit_ns;
    sum.emit_cpu_ns += times.emit_cpu_ns;
    sum.clock_ns += times.clock_ns;
  }
  // The CPU time of a ticker or consumer thread is charged to the events too.
  const std::uint64_t background_ns = process_cpu_ns_ - std::min(process_cpu_ns_, sum.emit_cpu_ns);
  const auto events = static_cast<double>(workload_.events_ * times_.size());
  const double event_ns = static_cast<double>(sum.emit_ns + background_ns) / events;
  const double clock_ns = static_cast<double>(sum.clock_ns) / events;
  trial_.add_metric(metrics::kNsPerEvent.of(event_ns));
  if (has_clock) {
    trial_.add_metric(metrics::kClockNs.of(clock_ns));
    trial_.add_metric(metrics::kClockRatio.of(event_ns / clock_ns));
  }
  report_tail();
}

void EventsWorkload::Timeline::report_tail() {
  const double ns_per_tick = static_cast<double>(monotonic_ns() - made_ns_) /
                             static_cast<double>(read_ticks() - made_ticks_);
  for (const auto& [row, per_mille] : {std::pair{metrics::kEventP50Ns, 500U},
                                       {metrics::kEventP99Ns, 990U},
                                       {metrics::kEventP999Ns, 999U},
                                       {metrics::kEventMaxNs, 1000U}}) {
    Metric metric = row.of(percentile(ticks_, per_mille) * ns_per_tick);
    metric.count = ticks_.size();
    metric.note = "includes the two fenced clock reads that time it, which is all that null shows";
    trial_.add_metric(std::move(metric));
  }
}

}  // namespace tare
