// Plants 1,000 slow requests in a module that another thread is filling as fast as it can. Prints
// what a trigger costs the thread that raises it, and what became of the requests.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <thread>
#include <vector>

#include "runtime/base/paths.h"
#include "tracers/compact/trace.h"

namespace {

using namespace std::chrono_literals;
using namespace tare;

void plant_requests(const char* label, std::chrono::nanoseconds interval,
                    std::chrono::microseconds apart) {
  constexpr std::size_t kRequests = 1000;
  const ScratchFolder folder;
  compact::Module module(
      {.kept_files = 64, .triggers = {.path = folder / "slow", .interval = interval}});
  std::jthread load([&](const std::stop_token& stop) {
    for (std::uint32_t number = 0; !stop.stop_requested(); ++number)
      TARE_TRACE(module, "{} {}", number, ~number);
  });
  std::vector<std::uint64_t> costs_ns;
  for (std::size_t request = 0; request < kRequests; ++request) {
    std::uint64_t start_ns = 0;
    {
      // The parts of TARE_DEADLINE_SCOPE, so as to time the trigger alone.
      const compact::Deadline deadline(module, "request", 100us);
      {
        TARE_SCOPE(module, "request");
        for (const std::uint64_t end_ns = monotonic_ns() + 200'000; start_ns < end_ns;)
          start_ns = monotonic_ns();
      }
      start_ns = monotonic_ns();
    }
    costs_ns.push_back(monotonic_ns() - start_ns);
    std::this_thread::sleep_for(apart);
  }
  load = {};
  compact::TriggerCounts counts = module.trigger_counts();
  for (; counts.kept + counts.left_out < counts.raised; counts = module.trigger_counts())
    std::this_thread::sleep_for(1ms);
  const std::uint64_t first_ns = costs_ns.front();
  std::ranges::sort(costs_ns);
  fmt::print(
      "{}: {} kept and {} left out, in {} files. A trigger took {} ns at the "
      "median, {} at p99, {} at most, and {} the first time.\n",
      label, counts.kept, counts.left_out, folder_entries(folder.path()).size(),
      costs_ns[kRequests / 2], costs_ns[kRequests * 99 / 100], costs_ns.back(), first_ns);
}

}  // namespace

int main() {
  plant_requests("A file a second", compact::TriggerOptions().interval, 1ms);
  plant_requests("No limit on the rate", 0ms, 1ms);
}
