#include "collectors/heap/ledger.h"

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
  const auto add_metric = [&](const char* name, std::uint64_t value, const char* unit) {
    metrics.push_back({name, static_cast<double>(value), unit, Better::kLower, Source::kReported});
  };
  add_metric("gc_cycles", spent(kCycles), "count");
  add_metric("gc_committed_bytes", stop.committed_bytes, "bytes");
  if (delays_allocations_) {
    add_metric("gc_allocation_stalls", spent(kStalls), "count");
    add_metric("gc_longest_delay_ns", stop.longest_delay_ns, "ns");
  }
  add_metric("gc_background_mark_ns", spent(kBackgroundMarkNs), "ns");
  add_metric("gc_assist_ns", spent(kAssistNs), "ns");
  add_metric("gc_sweep_ns", spent(kSweepNs), "ns");
  add_metric("gc_pause_cpu_ns", spent(kPauseNs), "ns");
  const std::uint64_t collector_ns =
      spent(kBackgroundMarkNs) + spent(kAssistNs) + spent(kSweepNs) + spent(kPauseNs);
  const std::uint64_t cpu_ns = stop.cpu_ns - start_.cpu_ns;
  // Work that straddles the start of timing is charged whole.
  add_metric("gc_mutator_ns", cpu_ns - collector_ns, "ns");
  if (collector_ns > cpu_ns) {
    metrics.back().value.reset();
    metrics.back().reason = "the timed region is too short to split its CPU time";
  }
}

}  // namespace tare::gc
