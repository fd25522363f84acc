#include "harness/machine/timing.h"

#include <algorithm>
#include <cmath>
#include <latch>
#include <thread>

#include "runtime/base/affinity.h"
#include "runtime/base/clock.h"

namespace tare::machine {
namespace {

std::uint64_t longest_gap_ns(std::uint64_t window_ns) {
  std::uint64_t longest_ns = 0;
  const std::uint64_t start_ns = monotonic_ns();
  for (std::uint64_t last_ns = start_ns; last_ns - start_ns < window_ns;) {
    const std::uint64_t now_ns = monotonic_ns();
    longest_ns = std::max(longest_ns, now_ns - last_ns);
    last_ns = now_ns;
  }
  return longest_ns;
}

}  // namespace

double measure_clock_cost_ns() {
  constexpr int kBatches = 20;
  constexpr int kReads = 500;
  std::uint64_t fastest_ns = UINT64_MAX;
  for (int batch = 0; batch < kBatches; ++batch) {
    const std::uint64_t start_ns = monotonic_ns();
    timespec now{};
    for (int read = 1; read < kReads; ++read) clock_gettime(CLOCK_MONOTONIC, &now);
    fastest_ns = std::min(fastest_ns, monotonic_ns() - start_ns);
  }
  return std::round(10.0 * static_cast<double>(fastest_ns) / kReads) / 10;
}

std::uint64_t measure_noise_max_ns(const std::vector<unsigned>& cpus, std::uint64_t window_ns) {
  std::vector<std::uint64_t> gaps_ns(cpus.size());
  // The spinners wait until all are started, or they would measure this thread's work as noise.
  std::latch all_made(1);
  std::vector<std::jthread> spinners;
  spinners.reserve(cpus.size());
  for (std::size_t at = 0; at < cpus.size(); ++at) {
    try {
      spinners.emplace_back([&, at] {
        pin_to_cpu(cpus[at]);
        all_made.wait();
        gaps_ns[at] = longest_gap_ns(window_ns);
      });
    } catch (...) {
      all_made.count_down();
      throw;
    }
  }
  all_made.count_down();
  spinners.clear();
  return gaps_ns.empty() ? 0 : *std::max_element(gaps_ns.begin(), gaps_ns.end());
}

}  // namespace tare::machine
