#include "workloads/channels/channels.h"

namespace tare {

WorkloadInfo ChannelsWorkload::describe() {
  return {
      .family = "goroutine-style",
      .summary = "fibers pass heap messages along pipelines into sinks that select with a timeout",
      .uses_heap = true,
      .parameters = fibers::Runner::parameters({
          {.name = "fibers",
           .help = "sources, relays and sinks together",
           .value = "10000",
           .smoke = "50",
           .full = "100000"},
          {.name = "messages",
           .help = "messages timed; each crosses three channels",
           .value = "900000",
           .smoke = "5000",
           .full = "10000000",
           .brief = "100000"},
          noise_parameter(),
      }),
      .work_parameters = {"messages"}};
}

ChannelsWorkload::ChannelsWorkload(const WorkloadConfig& config)
    : plan_(config.seed,
            static_cast<std::uint32_t>(
                config.settings.count("fibers", channels::kFibersPerTeam, 1'000'000)),
            static_cast<std::uint32_t>(config.settings.count("messages", 1, 2'000'000'000))),
      runner_(config.settings),
      stall_options_(config.settings, runner_.workers()) {}

MemoryNeeds ChannelsWorkload::memory_needs() const {
  return runner_.memory_needs({.live_bytes = plan_.most_live_bytes(),
                               .other_bytes = plan_.fibers() * fibers::kResidentBytesPerFiber});
}

void ChannelsWorkload::verify(std::uint64_t checksum, Trial& trial) const {
  if (checksum != plan_.expected_checksum()) {
    throw CheckFailure("the sinks did not receive the sources' messages whole and in order");
  }
  trial.add_check("checksum", checksum);
}

}  // namespace tare
