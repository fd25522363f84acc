// What a collector has spent and counted, for the timed region or else since it was made.
#pragma once

#include <array>
#include <atomic>
#include <vector>

#include "runtime/base/clock.h"
#include "tare/metrics.h"

namespace tare::gc {

class Ledger {
 public:
  // The first four are parts of the process's CPU time, and never overlap.
  enum Account : std::uint8_t {
    kBackgroundMarkNs,
    kAssistNs,
    kSweepNs,
    kPauseNs,
    kCycles,
    kStalls
  };

  // Charges its thread's CPU time while it lives. That takes two system calls.
  class Timer {
   public:
    Timer(Ledger& ledger, Account account) noexcept : ledger_(ledger), account_(account) {}
    ~Timer() { ledger_.add(account_, thread_cpu_ns() - start_ns_); }
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;

   private:
    Ledger& ledger_;
    Account account_;
    std::uint64_t start_ns_ = thread_cpu_ns();
  };

  // Notes the time for which it lives as one allocation's delay.
  class Delay {
   public:
    explicit Delay(Ledger& ledger) noexcept : ledger_(ledger) {}
    ~Delay() { ledger_.note_delay(monotonic_ns() - start_ns_); }
    Delay(const Delay&) = delete;
    Delay& operator=(const Delay&) = delete;

   private:
    Ledger& ledger_;
    std::uint64_t start_ns_ = monotonic_ns();
  };

  // For a collector that can keep an allocation waiting outside its pauses.
  void report_delays() noexcept { delays_allocations_ = true; }

  // Any thread.
  void add(Account account, std::uint64_t amount) noexcept {
    totals_[account].fetch_add(amount, std::memory_order_relaxed);
  }

  // One thread at a time.
  void start_timing() noexcept;
  void stop_timing(std::uint64_t committed_bytes) noexcept;
  // `committed_bytes` is used if timing never stopped.
  void report(std::uint64_t committed_bytes, std::vector<Metric>& metrics) const;

 private:
  static constexpr std::size_t kAccounts = kStalls + 1;

  struct Reading {
    std::array<std::uint64_t, kAccounts> totals{};
    std::uint64_t longest_delay_ns = 0;
    std::uint64_t committed_bytes = 0;
    std::uint64_t cpu_ns = process_cpu_ns();
  };

  void note_delay(std::uint64_t delay_ns) noexcept;
  Reading read(std::uint64_t committed_bytes) const noexcept;

  alignas(kCacheLineBytes) std::array<std::atomic<std::uint64_t>, kAccounts> totals_{};
  std::atomic<std::uint64_t> longest_delay_ns_{0};
  bool delays_allocations_ = false;
  Reading start_{};
  std::optional<Reading> stop_;
};

}  // namespace tare::gc
