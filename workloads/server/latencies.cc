#include "workloads/server/latencies.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/base/clock.h"
#include "runtime/base/percentile.h"
#include "tare/metric_table.h"

namespace tare::server {
namespace {

constexpr std::uint64_t kLeadNs = 1'000'000;
constexpr std::uint64_t kLeadNsPerConnection = 2'000;
constexpr std::uint64_t kCurveStepsPerLatency = 32;

constexpr std::array<std::pair<MetricInfo, std::size_t>, 4> kPerMilles{
    {{metrics::kLatencyP50Ns, 500},
     {metrics::kLatencyP99Ns, 990},
     {metrics::kLatencyP999Ns, 999},
     {metrics::kLatencyMaxNs, 1000}}};

// Each point is an observation at its exact quantile. It stands for those since the point before,
// which are at most 1/32 shorter, so the runner can pool the curves of many processes.
Series percentile_curve(const std::vector<std::uint64_t>& sorted) {
  Series curve{.name = "latency", .columns = {"quantile", "latency_ns"}};
  for (auto next = sorted.begin(); next != sorted.end();) {
    next = std::upper_bound(next, sorted.end(), *next + *next / kCurveStepsPerLatency);
    curve.rows.push_back(
        {static_cast<double>(next - sorted.begin()) / static_cast<double>(sorted.size()),
         static_cast<double>(next[-1])});
  }
  return curve;
}

}  // namespace

Latencies::Latencies(const Plan& plan, std::optional<double> requests_per_second)
    : rate_(requests_per_second), first_(plan.warm_up_requests), count_(plan.timed_requests) {
  if (!rate_) return;
  lead_ns_ = kLeadNs + plan.connections * kLeadNsPerConnection;
  times_ns_ = plan.arrivals_ns(*rate_);
  schedule_ns_ = times_ns_.back();
}

void Latencies::start(std::uint64_t now_ns) noexcept { start_ns_ = now_ns + lead_ns_; }

std::vector<LateRequest> Latencies::slowest(const Plan& plan) const {
  if (!rate_) return {};
  const std::uint64_t p99_ns = [&] {
    std::vector<std::uint64_t> copy = times_ns_;
    const auto p99 = copy.begin() + static_cast<std::ptrdiff_t>(nearest_rank(count_, 990) - 1);
    std::ranges::nth_element(copy, p99);
    return *p99;
  }();
  const std::vector<std::uint64_t> arrivals_ns = plan.arrivals_ns(*rate_);
  std::vector<LateRequest> late;
  std::uint64_t backlog_ns = 0;
  std::uint64_t all_answered_ns = 0;
  for (std::size_t index = 0; index < count_; ++index) {
    const std::uint64_t due_ns = start_ns_ + arrivals_ns[index];
    if (due_ns > all_answered_ns) backlog_ns = due_ns;
    all_answered_ns = std::max(all_answered_ns, due_ns + times_ns_[index]);
    if (times_ns_[index] >= p99_ns) late.push_back({backlog_ns, due_ns, due_ns + times_ns_[index]});
  }
  return late;
}

void Latencies::report(Trial& trial) {
  const auto elapsed_ns = static_cast<double>(stop_ns_ - start_ns_);
  Metric achieved = metrics::kRequestsPerSecond.of(count_ / elapsed_ns * kNsPerSecond);
  if (rate_) achieved.better = Better::kNeither;  // The schedule decided it.
  trial.add_metric(std::move(achieved));

  std::ranges::sort(times_ns_);
  const bool fell_behind = elapsed_ns > 1.1 * static_cast<double>(schedule_ns_);
  for (const auto& [row, per_mille] : kPerMilles) {
    Metric metric = row.of(std::nullopt);
    if (rate_) {
      metric.value = static_cast<double>(times_ns_[nearest_rank(count_, per_mille) - 1]);
      metric.count = count_;
      if (fell_behind) metric.note = "the server fell over 10% behind the schedule: lower rate";
    } else {
      metric.reason = "rate=max has no schedule to count from: set a rate";
    }
    trial.add_metric(std::move(metric));
  }
  if (rate_) trial.add_series(percentile_curve(times_ns_));
}

}  // namespace tare::server
