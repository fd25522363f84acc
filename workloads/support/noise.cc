#include "workloads/support/noise.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>
#include <vector>

#include "runtime/base/clock.h"
#include "runtime/base/random.h"

namespace tare {
namespace {

constexpr std::uint64_t kDutyPeriodNs = 20'000'000;

// Takes about as long as a workload's piece of work, and touches no memory.
void do_piece() noexcept {
  std::uint64_t value = 1;
  for (int step = 0; step < 512; ++step) {
    value = mix(value);
    asm volatile("" : "+r"(value));
  }
}

void sleep_ns(std::uint64_t duration_ns) {
  std::this_thread::sleep_for(std::chrono::nanoseconds(duration_ns));
}

void spin(GapLog& log, std::uint64_t duration_ns) noexcept {
  const std::uint64_t start_ns = monotonic_ns();
  log.read(start_ns);
  for (std::uint64_t now_ns = start_ns; now_ns - start_ns < duration_ns;) {
    do_piece();
    now_ns = monotonic_ns();
    log.read(now_ns);
  }
}

void work_part_time(std::uint64_t duration_ns, double duty) {
  const auto busy_ns = static_cast<std::uint64_t>(duty * kDutyPeriodNs);
  const std::uint64_t end_ns = monotonic_ns() + duration_ns;
  for (std::uint64_t start_ns = monotonic_ns(); start_ns < end_ns; start_ns += kDutyPeriodNs) {
    while (monotonic_ns() < std::min(start_ns + busy_ns, end_ns)) do_piece();
    const std::uint64_t next_ns = std::min(start_ns + kDutyPeriodNs, end_ns);
    if (const std::uint64_t now_ns = monotonic_ns(); now_ns < next_ns) sleep_ns(next_ns - now_ns);
  }
}

}  // namespace

bool wait_until_idle() {
  constexpr std::uint64_t kLookNs = 20'000'000;
  for (int look = 0; look < 500; ++look) {
    const std::uint64_t before_ns = process_cpu_ns();
    sleep_ns(kLookNs);
    if (process_cpu_ns() - before_ns < kLookNs / 10) return true;
  }
  return false;
}

void measure_noise(std::span<GapLog> logs, std::uint64_t duration_ns, double busy_cpus) {
  const double remainder = std::max(0.0, busy_cpus - static_cast<double>(logs.size()));
  const auto others = static_cast<int>(std::ceil(remainder));
  std::vector<std::jthread> threads;
  threads.reserve(logs.size() + static_cast<std::size_t>(others));
  for (int other = 0; other < others; ++other) {
    threads.emplace_back([=] { work_part_time(duration_ns, remainder / others); });
  }
  for (GapLog& log : logs) threads.emplace_back([&log, duration_ns] { spin(log, duration_ns); });
}

}  // namespace tare
