// Times are compared with readings of the wall clock from just before and just after each event, so
// a thread that is held up widens the bounds, and never fails the check.
#include <algorithm>

#include "harness/conformance/check.h"
#include "harness/conformance/tracers/checks.h"
#include "harness/conformance/tracers/clock_tick.h"
#include "harness/conformance/tracers/cpus.h"
#include "harness/conformance/tracers/oracle.h"
#include "harness/conformance/tracers/script.h"
#include "harness/conformance/tracers/scripted_thread.h"
#include "runtime/base/clock.h"
#include "runtime/base/random.h"

namespace tare::conformance::tracers {
namespace {

// The error allowed in turning a counter into UTC: a fixed part, and a drift of 0.1%.
constexpr std::int64_t kCalibrationNs = 100'000;
constexpr std::int64_t kNsPerDriftNs = 1000;

void sleep_ns(std::uint64_t ns) { std::this_thread::sleep_for(std::chrono::nanoseconds(ns)); }

// One thread's events, for its task and its CPU alike, with the bounds of each.
class TimedRun {
 public:
  // The furthest that any time lies outside its bounds.
  struct Error {
    std::int64_t ns = 0;  // Negative if it is early.
    std::uint32_t number = 0;
  };

  explicit TimedRun(const Tested& plugin)
      : tracer_(plugin.start(roomy_budget(), {})),
        streams_{&oracle_.for_task(1), &oracle_.for_cpu(pin_to(cpu_at(0)))},
        writer_(attach_as(*tracer_, 1)) {}

  // The events are to have times from `earliest_ns` on.
  void emit(std::uint64_t earliest_ns) {
    for (Stream* stream : streams_) stream->emit(*writer_);
    bounds_.push_back({earliest_ns, utc_ns()});
  }

  Error worst_error() {
    Error worst;
    for (const Mark& mark : oracle_.require_all(*tracer_).marks) {
      const auto [earliest, latest] = bounds_[mark.number];
      const auto error = static_cast<std::int64_t>(
          mark.utc_ns - std::clamp(mark.utc_ns, earliest, std::max(earliest, latest)));
      if (std::abs(error) > std::abs(worst.ns)) worst = {error, mark.number};
    }
    return worst;
  }

  std::int64_t drift_ns() const {
    return static_cast<std::int64_t>(monotonic_ns() - start_ns_) / kNsPerDriftNs;
  }

 private:
  const std::uint64_t start_ns_ = monotonic_ns();
  std::unique_ptr<AnyTracer> tracer_;
  Oracle oracle_;
  std::array<Stream*, 2> streams_;
  std::unique_ptr<AnyWriter> writer_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> bounds_;
};

std::string error_text(std::int64_t ns) {
  return fmt::format("{} ns {}", std::abs(ns), ns < 0 ? "early" : "late");
}

// UTC minus the monotonic clock, which changes only when the wall clock is stepped. It takes the
// best of several readings, as the thread may be held up in any one.
std::int64_t wall_clock_offset_ns() {
  std::int64_t most = INT64_MIN;
  for (int attempt = 0; attempt < 4; ++attempt) {
    const std::uint64_t wall_ns = utc_ns();
    most = std::max(most, static_cast<std::int64_t>(wall_ns - monotonic_ns()));
  }
  return most;
}

}  // namespace

// A busy machine may delay the thread that advances a coarse clock, so one good run is enough. A
// run spans two resolutions and at least 4 ms, so a clock that is much coarser fails every run.
void timestamps_in_resolution(const Tested& plugin) {
  constexpr int kRuns = 40;
  constexpr std::uint32_t kEvents = 10;
  constexpr std::int64_t kMostDriftNs = 300'000;
  const std::uint64_t resolution_ns = plugin.declared.clock_resolution_ns;
  const std::uint64_t step_ns = std::max<std::uint64_t>(2 * resolution_ns, 4'000'000) / kEvents;
  // A periodic thread is always a little late.
  const auto allowed_ns = static_cast<std::int64_t>(resolution_ns + resolution_ns / 4);
  std::int64_t best_ns = INT64_MAX;
  for (int attempt = 0; attempt < kRuns; ++attempt) {
    TimedRun run(plugin);
    await_fresh_clock(plugin);
    for (std::uint32_t count = 0; count < kEvents; ++count) {
      sleep_ns(step_ns);
      run.emit(utc_ns());
    }
    const std::int64_t error_ns = run.worst_error().ns;
    if (std::abs(error_ns) <=
        allowed_ns + kCalibrationNs + std::min(run.drift_ns(), kMostDriftNs)) {
      return observe("the worst time was " + error_text(error_ns));
    }
    if (std::abs(error_ns) < std::abs(best_ns)) best_ns = error_ns;
  }
  fail("the declared resolution is {} ns, but in the best of {} runs an event's time was {}",
       resolution_ns, kRuns, error_text(best_ns));
}

void time_never_runs_backwards(const Tested& plugin) {
  const auto tracer = plugin.start(roomy_budget(), {});
  Oracle oracle;
  Random random(seed());
  Stream& task = oracle.for_task(9);
  const std::array<Stream*, 2> on_cpu{&oracle.for_cpu(cpu_at(0)), &oracle.for_cpu(cpu_at(1))};
  std::array<ScriptedThread, 2> workers{ScriptedThread(cpu_at(0), *tracer, 9),
                                        ScriptedThread(cpu_at(1), *tracer, 9)};
  for (std::size_t turn = 0; turn < 12; ++turn) {
    ScriptedThread& worker = workers[turn % 2];
    worker.run([&] {
      worker.writer().switch_task(9);
      for (int count = 0; count < 80; ++count) {
        task.emit(worker.writer());
        on_cpu[turn % 2]->emit(worker.writer());
      }
    });
    sleep_ns(random.below(3'000'000));  // Time for a tracer to set its clock.
  }
  oracle.require_all(*tracer);  // This checks the times too.
}

// The longest silence overflows any 32-bit delta of nanoseconds or finer ticks. The others take the
// paths that a tracer has for gaps of middling size.
// The batch moves to a CPU whose last event is long past.
void batch_times(const Tested& plugin) {
  need_interface(plugin.has_batches, plugin.declared.batches, "its Writer has no batch");
  need_two_cpus();
  constexpr std::uint32_t kEvents = 20;
  const std::uint64_t start_ns = monotonic_ns();
  const auto tracer = plugin.start(roomy_budget(), {});
  const auto writer = attach_as(*tracer, 1);
  Oracle oracle;
  Stream& of_task = oracle.for_task(1);
  Stream& of_cpu = oracle.for_cpu(kAnyCpu);
  const auto emit_on_each_cpu = [&](AnyWriter& to) {
    for (const std::uint32_t nth : {0, 1}) {
      pin_to(cpu_at(nth));
      of_task.emit(to, kEvents / 2);
      of_cpu.emit(to, kEvents / 2);
    }
  };
  emit_on_each_cpu(*writer);
  sleep_ns(20'000'000 + 4 * plugin.declared.clock_resolution_ns);
  await_fresh_clock(plugin);
  const std::uint64_t batch_ns = utc_ns();
  writer->in_batch(emit_on_each_cpu);
  // And this one is long enough to fill pages.
  writer->in_batch([&](AnyWriter& batch) {
    for (Stream* stream : {&of_task, &oracle.for_cpu(cpu_at(1))}) stream->emit(batch, 900);
  });
  // Half of the silence is allowed, for a coarse clock's thread that runs late.
  const auto allowed_ns =
      static_cast<std::int64_t>(10'000'000 + 2 * plugin.declared.clock_resolution_ns +
                                (monotonic_ns() - start_ns) / kNsPerDriftNs);
  for (const Mark& mark : oracle.require_all(*tracer).marks) {
    const auto error_ns = static_cast<std::int64_t>(mark.utc_ns - batch_ns);
    require(mark.number < kEvents || error_ns >= -allowed_ns, "event {} of {} is {} for its batch",
            mark.number, mark.stream->name(), error_text(error_ns));
  }
}

void long_silences(const Tested& plugin) {
  const std::int64_t offset_ns = wall_clock_offset_ns();
  TimedRun run(plugin);
  std::vector<std::uint64_t> silences_ns{0};
  for (unsigned bit = 12; bit <= 26; bit += 2) silences_ns.push_back(std::uint64_t{1} << bit);
  silences_ns.insert(silences_ns.end(), {4'320'000'000, 0});
  stage("emitting between silences");
  for (const std::uint64_t silence_ns : silences_ns) {
    sleep_ns(silence_ns);
    const std::uint64_t earliest_ns = utc_ns();
    await_fresh_clock(plugin);
    run.emit(earliest_ns);
  }
  const TimedRun::Error error = run.worst_error();
  const std::int64_t allowed_ns = static_cast<std::int64_t>(plugin.declared.clock_resolution_ns) +
                                  kCalibrationNs + run.drift_ns() +
                                  std::abs(wall_clock_offset_ns() - offset_ns);
  require(std::abs(error.ns) <= allowed_ns,
          "the time of event {}, after a silence of {} ns, is {}; {} ns are allowed", error.number,
          silences_ns[error.number], error_text(error.ns), allowed_ns);
  observe("the worst time was " + error_text(error.ns));
}

}  // namespace tare::conformance::tracers
