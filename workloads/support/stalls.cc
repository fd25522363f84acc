#include "workloads/support/stalls.h"

#include <valgrind/valgrind.h>

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <string>

#include "runtime/base/clock.h"
#include "tare/metric_table.h"
#include "workloads/support/noise.h"

namespace tare {
namespace {

// The names under which one set of logs is reported.
struct FigureNames {
  const MetricInfo& p99;
  const MetricInfo& max;
  const MetricInfo& mmu_10ms;
  const char* distribution;
  const char* mmu_curve;
};

constexpr FigureNames kStallNames{metrics::kStallP99Ns, metrics::kStallMaxNs, metrics::kMmu10ms,
                                  "stalls", "mmu"};
constexpr FigureNames kNoiseNames{metrics::kNoiseP99Ns, metrics::kNoiseMaxNs,
                                  metrics::kNoiseMmu10ms, "noise", "noise_mmu"};

// Under Valgrind the gaps would be the simulator's, and recording them would make its counts vary.
bool simulated() { return RUNNING_ON_VALGRIND != 0; }

std::uint64_t next_serial() {
  static std::atomic<std::uint64_t> last{0};
  return ++last;
}

void add_unmeasured(Trial& trial, const FigureNames& names, const char* reason) {
  for (const MetricInfo& row : {names.p99, names.max, names.mmu_10ms}) {
    trial.add_metric(row.missing(reason));
  }
}

std::optional<double> least_over_workers(std::span<const GapLog> logs, std::uint64_t window_ns) {
  std::optional<double> least;
  for (const GapLog& log : logs) {
    if (log.overflowed()) return std::nullopt;
    if (const auto own = log.least_utilisation(window_ns))
      least = std::min(*own, least.value_or(1));
  }
  return least;
}

void add_utilisation(Trial& trial, const FigureNames& names, std::span<const GapLog> logs) {
  Metric metric = names.mmu_10ms.of(least_over_workers(logs, 10'000'000));
  if (!metric.value) {
    metric.reason = std::any_of(logs.begin(), logs.end(), std::mem_fn(&GapLog::overflowed))
                        ? "a worker lost more gaps than its log holds: shorten the run"
                        : "no worker ran for 10 ms";
  }
  trial.add_metric(std::move(metric));

  Series curve{.name = names.mmu_curve, .columns = {"window_ns", "utilisation"}};
  for (std::uint64_t tenth_ns = 10'000; tenth_ns <= kNsPerSecond; tenth_ns *= 10) {
    for (const std::uint64_t tenths : {10U, 15U, 20U, 30U, 50U, 70U}) {
      if (const auto least = least_over_workers(logs, tenths * tenth_ns)) {
        curve.rows.push_back({static_cast<double>(tenths * tenth_ns), *least});
      }
    }
  }
  if (!curve.rows.empty()) trial.add_series(std::move(curve));
}

void add_figures(Trial& trial, const FigureNames& names, std::span<const GapLog> logs) {
  GapHistogram all;
  for (const GapLog& log : logs) all.merge(log.histogram());
  if (all.total_ns() == 0) return add_unmeasured(trial, names, "no worker read its clock twice");
  for (const auto& [row, per_mille] : {std::pair{names.p99, 990U}, {names.max, 1000U}}) {
    Metric metric = row.of(all.percentile_ns(per_mille));
    metric.count = all.count();
    trial.add_metric(std::move(metric));
  }
  Series distribution{.name = names.distribution, .columns = {"gap_ns", "time_ratio"}};
  for (const GapHistogram::Point& point : all.tail()) {
    distribution.rows.push_back({static_cast<double>(point.gap_ns), point.time_ratio});
  }
  trial.add_series(std::move(distribution));
  add_utilisation(trial, names, logs);
}

void add_machines_part(Trial& trial, std::span<const GapLog> logs) {
  std::uint64_t longest_ns = 0;
  std::uint64_t machine_ns = 0;
  std::uint64_t subject_ns = 0;
  for (const GapLog& log : logs) {
    longest_ns = std::max(longest_ns, log.machine_longest_ns());
    machine_ns += log.machine_total_ns();
    subject_ns += log.histogram().total_ns();
  }
  if (subject_ns == 0) return;
  trial.add_metric(metrics::kMachineStallMaxNs.of(longest_ns));
  trial.add_metric(metrics::kMachineStallRatio.of(static_cast<double>(machine_ns) /
                                                  static_cast<double>(machine_ns + subject_ns)));
}

}  // namespace

Parameter noise_parameter() {
  return {.name = "noise",
          .help = "on or off: measure the machine's own stalls afterwards, for as long again",
          .value = "on",
          .smoke = "off"};
}

StallOptions::StallOptions(const Settings& settings, std::size_t worker_count)
    : workers(worker_count), noise(settings.choice("noise", {"off", "on"}) == 1) {}

void StallClock::tick(std::uint64_t due_ns) noexcept {
  steps_ = 0;
  if (log_ == nullptr || !recording_->load(std::memory_order_relaxed)) return;
  const std::uint64_t now_ns = monotonic_ns();
  const std::uint64_t gap_ns = log_->open_gap_ns(now_ns);
  const OffCpu off_cpu = off_cpu_.end_gap(now_ns, gap_ns);
  log_->read(now_ns, off_cpu.machine_ns);
  if (gap_ns == 0) return delay_meter_.end_rest(due_ns, now_ns, *delays_);
  delay_meter_.end_gap(now_ns - gap_ns, now_ns, off_cpu, *delays_);
}

void StallClock::rest() noexcept {
  if (log_ != nullptr) log_->rest();
}

Stalls::Stalls(Trial& trial, const StallOptions& options)
    : trial_(trial),
      noise_(options.noise),
      causes_(options.causes && kHasProbes),
      serial_(next_serial()),
      logs_(options.workers),
      delays_(options.workers),
      clocks_(options.workers) {
  for (std::size_t index = 0; index < clocks_.size(); ++index) {
    clocks_[index].log_ = &logs_[index];
    clocks_[index].delays_ = &delays_[index];
    clocks_[index].recording_ = &recording_;
  }
}

// Never inlined, so that no fiber carries the thread-local's address to another thread.
[[gnu::noinline]] StallClock& Stalls::clock() {
  struct Claim {
    std::uint64_t serial;
    std::size_t index;
  };
  thread_local Claim claim{};
  if (claim.serial != serial_) {
    const std::size_t index = claimed_++;
    if (index >= clocks_.size()) throw std::logic_error("more threads than workers read a clock");
    claim = {serial_, index};
  }
  return clocks_[claim.index];
}

void Stalls::start_timing() {
  if (causes_ && !simulated()) delay_probes_.emplace();
  trial_.start_timing();
  start_cpu_ns_ = process_cpu_ns();
  start_ns_ = monotonic_ns();
  recording_.store(!simulated(), std::memory_order_relaxed);
}

void Stalls::stop_timing(std::uint64_t operations, std::uint64_t events) {
  recording_.store(false, std::memory_order_relaxed);
  const auto wall_ns = static_cast<double>(monotonic_ns() - start_ns_ + 1);
  busy_cpus_ = static_cast<double>(process_cpu_ns() - start_cpu_ns_) / wall_ns;
  trial_.stop_timing(operations, events);
  delay_probes_.reset();
}

void Stalls::add_check(std::string_view name, std::uint64_t value) {
  trial_.add_check(name, value);
}
void Stalls::add_metric(Metric metric) { trial_.add_metric(std::move(metric)); }
void Stalls::add_series(Series series) { trial_.add_series(std::move(series)); }

void Stalls::report(std::span<const LateRequest> late) {
  if (simulated()) {
    add_unmeasured(trial_, kStallNames, "not measured under Valgrind");
    add_unmeasured(trial_, kNoiseNames, "not measured under Valgrind");
    return;
  }
  add_figures(trial_, kStallNames, logs_);
  add_machines_part(trial_, logs_);
  report_causes(late);
  report_noise();
}

void Stalls::report_causes(std::span<const LateRequest> late) {
  if (!causes_ || std::ranges::any_of(delays_, &DelayLog::overflowed)) return;
  std::uint64_t total_ns = 0;
  for (const GapLog& log : logs_) total_ns += log.histogram().total_ns() + log.machine_total_ns();
  Series causes =
      late.empty() ? causes_of_stalls(delays_, total_ns / 100) : causes_of_requests(delays_, late);
  if (!causes.rows.empty()) trial_.add_series(std::move(causes));
}

void Stalls::report_noise() {
  if (!noise_) return add_unmeasured(trial_, kNoiseNames, "not measured: pass --set noise=on");
  if (!wait_until_idle()) {
    return add_unmeasured(trial_, kNoiseNames, "a plug-in's threads stayed busy after the run");
  }
  std::uint64_t duration_ns = 0;
  for (const GapLog& log : logs_) duration_ns = std::max(duration_ns, log.histogram().total_ns());
  std::vector<GapLog> floor(logs_.size());
  measure_noise(floor, duration_ns, busy_cpus_);
  add_figures(trial_, kNoiseNames, floor);
}

}  // namespace tare
