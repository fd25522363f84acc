#include "collectors/heap/ledger.h"

#include <algorithm>

#include "tare/metric_table.h"

namespace tare::gc {

void Ledger::note_delay(std::uint64_t delay_ns) noexcept {
  std::uint64_t seen_ns = longest_delay_ns_.load(std::memory_order_relaxed);
  while (seen_ns < delay_ns &&
         !longest_delay_ns_.compare_exchange_weak(seen_ns, delay_ns, std::memory_order_relaxed)) {
  }
}

void Ledger::start_timing() noexcept {
  longest_delay_ns_.store(0, std::memory_order_relaxed);
  start_ = read(0);
  stop_.reset();
}

void Ledger::stop_timing(std::uint64_t committed_bytes) noexcept { stop_ = read(committed_bytes); }

Ledger::Reading Ledger::read(std::uint64_t committed_bytes) const noexcept {
  Reading reading{.longest_delay_ns = longest_delay_ns_.load(std::memory_order_relaxed),
                  .committed_bytes = committed_bytes};
  for (std::size_t account = 0; account < kAccounts; ++account) {
    reading.totals[account] = totals_[account].load(std::memory_order_relaxed);
  }
  return reading;
}

void Ledger::report(std::uint64_t committed_bytes, std::vector<Metric>& metrics) const {
  const Reading stop = stop_.value_or(read(committed_bytes));
  const auto spent = [&](Account account) { return stop.totals[account] - start_.totals[account]; };
  metrics.push_back(metrics::kGcCycles.of(spent(kCycles)));
  metrics.push_back(metrics::kGcCommittedBytes.of(stop.committed_bytes));
  // An allocator counts a run of free slots when it takes it, and takes back what it leaves unused.
  const auto allocated_bytes = static_cast<std::int64_t>(spent(kAllocatedBytes));
  metrics.push_back(metrics::kAllocatedBytes.of(std::max<std::int64_t>(allocated_bytes, 0)));
  if (is_concurrent_) {
    metrics.push_back(metrics::kGcYoungCycles.of(spent(kYoungCycles)));
    metrics.push_back(metrics::kGcAllocationStalls.of(spent(kStalls)));
    metrics.push_back(metrics::kGcLongestDelayNs.of(stop.longest_delay_ns));
  }
  metrics.push_back(metrics::kGcBackgroundMarkNs.of(spent(kBackgroundMarkNs)));
  metrics.push_back(metrics::kGcAssistNs.of(spent(kAssistNs)));
  metrics.push_back(metrics::kGcSweepNs.of(spent(kSweepNs)));
  metrics.push_back(metrics::kGcPauseCpuNs.of(spent(kPauseNs)));
  const std::uint64_t collector_ns =
      spent(kBackgroundMarkNs) + spent(kAssistNs) + spent(kSweepNs) + spent(kPauseNs);
  const std::uint64_t cpu_ns = stop.cpu_ns - start_.cpu_ns;
  // Work that straddles the start of timing is charged in full, so it may exceed the total.
  metrics.push_back(
      collector_ns <= cpu_ns
          ? metrics::kGcMutatorNs.of(cpu_ns - collector_ns)
          : metrics::kGcMutatorNs.missing("the timed region is too short to split its CPU time"));
}

}  // namespace tare::gc
