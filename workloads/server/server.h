// Thousands of fibers answer requests from a cache in the collected heap. plan.h says who asks
// what.
#pragma once

#include <optional>

#include "tare/workload.h"
#include "workloads/fibers/runner.h"
#include "workloads/server/service.h"

namespace tare {

class ServerWorkload {
 public:
  static WorkloadInfo describe();
  explicit ServerWorkload(const WorkloadConfig& config);
  MemoryNeeds memory_needs() const;
  const server::Plan& plan() const noexcept { return plan_; }

  template <Tracer T, Collector C>
  void run(const Plugins<T, C>& plugins, Trial& trial) {
    Stalls stalls(trial, stall_options_);
    server::Latencies latencies(plan_, rate_);
    server::Service<T, C> service(plan_, latencies, stalls);
    std::uint64_t checksum = 0;
    runner_.run(plugins, stalls, [&](fibers::Fiber<T, C>& self) {
      service.warm_up(self, transport_);
      {
        const BlockingRegion starting(self.thread());
        stalls.start_timing();
      }
      service.run_timed(self);
      {
        const BlockingRegion stopping(self.thread());
        stalls.stop_timing(plan_.timed_requests, server::kEventsPerRequest * plan_.timed_requests);
      }
      checksum = service.finish(self);
    });
    verify(checksum, trial);
    const std::vector<LateRequest> late = latencies.slowest(plan_);
    latencies.report(trial);
    stalls.report(late);
  }

 private:
  void verify(std::uint64_t checksum, Trial& trial) const;

  server::Plan plan_;
  server::Transport transport_;
  std::optional<double> rate_;  // Requests per second; empty for `max`.
  fibers::Runner runner_;
  StallOptions stall_options_;
};

}  // namespace tare
