// Thousands of fibers pass messages in the collected heap along pipelines. plan.h draws them.
#pragma once

#include "tare/workload.h"
#include "workloads/channels/network.h"
#include "workloads/fibers/runner.h"

namespace tare {

class ChannelsWorkload {
 public:
  static WorkloadInfo describe();
  explicit ChannelsWorkload(const WorkloadConfig& config);
  MemoryNeeds memory_needs() const;

  template <Tracer T, Collector C>
  void run(const Plugins<T, C>& plugins, Trial& trial) {
    using Self = fibers::Fiber<T, C>;
    Stalls stalls(trial, stall_options_);
    channels::Network<Self> network(plan_, stalls);
    std::uint64_t checksum = 0;
    const std::uint64_t events = 2 * plan_.timed_sends();
    runner_.run(plugins, stalls, [&](Self& self) {
      network.start(self);
      network.run_phase(self, channels::kWarmUp);
      {
        const BlockingRegion starting(self.thread());
        stalls.start_timing();
      }
      network.run_phase(self, channels::kTimed);
      {
        const BlockingRegion stopping(self.thread());
        stalls.stop_timing(plan_.timed_messages(), events);
      }
      checksum = network.finish(self);
    });
    verify(checksum, trial);
    stalls.report();
  }

 private:
  void verify(std::uint64_t checksum, Trial& trial) const;

  channels::Plan plan_;
  fibers::Runner runner_;
  StallOptions stall_options_;
};

}  // namespace tare
