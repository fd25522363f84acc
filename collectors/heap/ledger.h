// A collector's CPU time and counts, over the timed region or, if there is none, since it was made.
#pragma once

#include <algorithm>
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
    kYoungCycles,
    kAllocatedBytes,
    kStalls
  };

  // Adds its thread's CPU time, while it lives, to an account. That takes two system calls.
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

  // Likewise for microseconds of work, which those calls would slow by a tenth. It takes the time
  // that passes, up to a bound, beyond which the thread must have lost its CPU.
  class BriefTimer {
   public:
    BriefTimer(Ledger& ledger, Account account) noexcept : ledger_(ledger), account_(account) {}
    ~BriefTimer() { ledger_.add(account_, std::min(monotonic_ns() - start_ns_, kLongestNs)); }
    BriefTimer(const BriefTimer&) = delete;
    BriefTimer& operator=(const BriefTimer&) = delete;

   private:
    static constexpr std::uint64_t kLongestNs = 250'000;

    Ledger& ledger_;
    Account account_;
    std::uint64_t start_ns_ = monotonic_ns();
  };

  // Records its own lifetime as the delay of one allocation.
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

  // Adds the figures of a collector that works outside its pauses, such as the longest delay.
  void report_concurrent_work() noexcept { is_concurrent_ = true; }

  // Any thread may call these two.
  void add(Account account, std::uint64_t amount) noexcept {
    totals_[account].fetch_add(amount, std::memory_order_relaxed);
  }

  std::uint64_t total(Account account) const noexcept {
    return totals_[account].load(std::memory_order_relaxed);
  }

  // Only one thread at a time may call the rest.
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
  bool is_concurrent_ = false;
  Reading start_{};
  std::optional<Reading> stop_;
};

}  // namespace tare::gc
