#include "workloads/fibers/runner.h"

namespace tare::fibers {

std::vector<Parameter> Runner::parameters(std::vector<Parameter> own) {
  own.push_back({.name = "workers", .help = "threads that run the fibers", .value = "1"});
  own.push_back({.name = "wake",
                 .help = "sleeping workers that a runnable fiber wakes: one, or all",
                 .value = "one"});
  own.push_back({.name = "idle_fibers",
                 .help = "more fibers, which stay parked and hold one object each",
                 .value = "0"});
  return own;
}

Runner::Runner(const Settings& settings)
    : options_{.workers = settings.count("workers", 1, 1024),
               .wake = settings.choice("wake", {"one", "all"}) == 0 ? Wake::kOne : Wake::kAll},
      idle_fibers_(settings.count("idle_fibers", 0, 1'000'000)) {}

MemoryNeeds Runner::memory_needs(MemoryNeeds own) const noexcept {
  return {.live_bytes = own.live_bytes + idle_fibers_ * sizeof(Token),
          .other_bytes = own.other_bytes + idle_fibers_ * kResidentBytesPerFiber};
}

void Runner::check(const Token& token, std::uint64_t number) {
  if (token.number != number || token.complement != ~number) {
    throw CheckFailure("the object that an idle fiber held was overwritten");
  }
}

}  // namespace tare::fibers
