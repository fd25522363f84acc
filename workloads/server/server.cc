#include "workloads/server/server.h"

#include <algorithm>
#include <string>

#include "runtime/base/errors.h"

namespace tare {
namespace {

// A request allocates one and a half records on average, so these are 3 and 9 times the cache.
constexpr std::uint64_t kWarmUpRequestsPerSlot = 2;
constexpr std::uint64_t kTimedRequestsPerSlot = 6;
// Leaves twenty requests beyond the 99.9th percentile.
constexpr std::uint64_t kLeastAutoRequests = 20'000;
constexpr std::uint64_t kMostRequests = 2'000'000'000;

constexpr std::uint64_t kSlotBytes = kWordBytes + server::kRecordBytes;
constexpr std::uint64_t kReplyFrameBytes = 2 * kKiB;  // On each fiber's stack.
constexpr std::uint64_t kKernelBytesPerSocket = 4 * kKiB;
constexpr std::uint64_t kOtherDescriptors = 256;  // Counters, tracers' files and the poller's.

// The setting's value, from read(), or nothing if the setting is `word`.
template <class Read>
auto unless_word(const Settings& settings, const std::string& name, const std::string& word,
                 Read read) -> std::optional<decltype(read())> {
  if (settings.text(name) == word) return std::nullopt;
  try {
    return read();
  } catch (const UsageError& error) {
    throw UsageError(error.what(), error.fix() + ", or '" + word + "'");
  }
}

server::Plan make_plan(const WorkloadConfig& config) {
  const Settings& settings = config.settings;
  const std::uint64_t connections = settings.count("fibers", 2, 1'000'000) / 2;
  const std::uint64_t slots =
      std::max(connections, settings.bytes("live", 16 * kKiB, 256 * kGiB) / kSlotBytes);
  const std::optional requests = unless_word(
      settings, "requests", "auto", [&] { return settings.count("requests", 1, kMostRequests); });
  return {.seed = config.seed,
          .connections = static_cast<std::uint32_t>(connections),
          .slots = static_cast<std::uint32_t>(slots),
          .warm_up_requests = static_cast<std::uint32_t>(kWarmUpRequestsPerSlot * slots),
          .timed_requests = static_cast<std::uint32_t>(
              requests.value_or(std::max(kLeastAutoRequests, kTimedRequestsPerSlot * slots)))};
}

void require_descriptors(std::uint64_t sockets) {
  const std::uint64_t needed = sockets + kOtherDescriptors;
  const std::uint64_t limit = fibers::allow_descriptors(needed);
  if (limit >= needed) return;
  throw UsageError("transport=tcp with " + std::to_string(sockets) + " fibers needs " +
                       std::to_string(needed) + " open files, but the limit is " +
                       std::to_string(limit),
                   "lower fibers, or raise the hard limit (ulimit -Hn shows it)");
}

}  // namespace

WorkloadInfo ServerWorkload::describe() {
  return {.family = "goroutine-style",
          .summary = "fibers answer requests, which arrive on a schedule, from a cache in the heap",
          .uses_heap = true,
          .parameters = fibers::Runner::parameters({
              {.name = "live",
               .help = "bytes requested for the cache",
               .value = "32MiB",
               .smoke = "256KiB",
               .full = "1GiB"},
              {.name = "rate",
               .help = "requests a second; max for a closed loop; or sustainable, which tare run "
                       "searches for",
               .value = "50000"},
              {.name = "requests",
               .help = "requests timed; auto is enough to allocate nine times live",
               .value = "auto",
               .smoke = "2000"},
              {.name = "transport",
               .help = "channels, or tcp for sockets on 127.0.0.1",
               .value = "channels"},
              {.name = "fibers",
               .help = "a client and a handler for each connection",
               .value = "4000",
               .smoke = "40"},
              noise_parameter(),
          }),
          .work_parameters = {"requests"}};
}

ServerWorkload::ServerWorkload(const WorkloadConfig& config)
    : plan_(make_plan(config)),
      transport_(config.settings.choice("transport", {"channels", "tcp"}) == 0
                     ? server::Transport::kChannels
                     : server::Transport::kTcp),
      rate_(unless_word(config.settings, "rate", "max",
                        [&] { return config.settings.number("rate", 1, 1e9); })),
      runner_(config.settings),
      stall_options_(config.settings, runner_.workers()) {
  if (transport_ == server::Transport::kTcp)
    require_descriptors(2 * std::uint64_t{plan_.connections});
}

MemoryNeeds ServerWorkload::memory_needs() const {
  const std::uint64_t fiber_bytes =
      fibers::kResidentBytesPerFiber + kReplyFrameBytes +
      (transport_ == server::Transport::kTcp ? kKernelBytesPerSocket : 0);
  // Besides the cache, a request and a response on each connection, and an entry on each worker.
  return runner_.memory_needs(
      {.live_bytes = plan_.slots * kSlotBytes +
                     plan_.connections * (sizeof(server::Request) + server::kRecordBytes) +
                     runner_.workers() * server::kRecordBytes,
       .other_bytes =
           2 * fiber_bytes * plan_.connections +
           (rate_ ? 2 * std::uint64_t{plan_.timed_requests} * sizeof(std::uint64_t) : 0)});
}

void ServerWorkload::verify(std::uint64_t checksum, Trial& trial) const {
  if (checksum != plan_.expected_checksum()) {
    throw CheckFailure("the cache did not hit and miss where it should have");
  }
  trial.add_check("checksum", checksum);
}

}  // namespace tare
