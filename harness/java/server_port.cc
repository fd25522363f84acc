#include <numeric>
#include <optional>

#include "harness/java/port.h"
#include "runtime/base/clock.h"
#include "runtime/base/units.h"
#include "workloads/server/server.h"

namespace tare::java {
namespace {

// The objects of a SocketChannel, with its locks and addresses, come to about this many of two
// references each.
constexpr std::uint64_t kPairsPerSocket = 28;

// Its count is of the timed requests that missed.
class ServerPort final : public Port {
 public:
  explicit ServerPort(const WorkloadConfig& config)
      : twin_(config),
        settings_(config.settings),
        plan_(twin_.plan()),
        over_tcp_(settings_.text("transport") == "tcp"),
        rate_(parse_number(settings_.text("rate"))),
        latencies_(plan_, rate_) {}

  const char* java_class() const override { return "tare.Server"; }
  Amounts amounts() const override {
    return {{"connections", plan_.connections},
            {"slots", plan_.slots},
            {"warm_up_requests", plan_.warm_up_requests},
            {"timed_requests", plan_.timed_requests},
            {"over_tcp", over_tcp_ ? 1 : 0}};
  }
  Behaviour behaviour() const override {
    return {.survivors_last = true, .has_deadlines = rate_.has_value()};
  }
  MemoryNeeds twins_needs() const override { return twin_.memory_needs(); }
  // As in the twin, each connection has room for a request and a response.
  std::uint64_t live_bytes(const ObjectSizes& sizes) const override {
    const std::uint64_t connection_bytes = sizes.reference_bytes + sizes.object(2, kWordBytes) +
                                           (over_tcp_ ? 2 * kPairsPerSocket * sizes.object(2) : 0);
    return plan_.slots * (sizes.reference_bytes + entry_bytes(sizes)) +
           plan_.connections * (connection_bytes + exchange_bytes(sizes));
  }
  std::uint64_t timed_bytes(const ObjectSizes& sizes, std::uint64_t count) const override {
    return plan_.timed_requests * exchange_bytes(sizes) + count * entry_bytes(sizes);
  }
  Work work(std::uint64_t /*count*/) const override {
    return {plan_.timed_requests, server::kEventsPerRequest * plan_.timed_requests};
  }
  void finish(std::uint64_t /*count*/, std::span<const std::uint64_t> verified,
              Trial& trial) override {
    const std::uint64_t checksum = std::reduce(verified.begin(), verified.end());
    if (checksum != plan_.expected_checksum()) {
      throw CheckFailure("the cache did not hit and miss where it should have");
    }
    trial.add_check("checksum", checksum);
    latencies_.report(trial);
  }

  std::string skip_reason() const override {
    if (settings_.text("wake") == "one" && settings_.count("idle_fibers", 0, UINT32_MAX) == 0) {
      return {};
    }
    return "Java's server runs on event loops, so it has no wake=all and no idle_fibers";
  }

  void start_timing() override { latencies_.start(monotonic_ns()); }
  void stop_timing() override { latencies_.stop(monotonic_ns()); }
  std::uint64_t due_ns(std::uint32_t request) const override {
    return latencies_.scheduled(request) ? latencies_.due_ns(request) : 0;
  }
  void answered(std::uint32_t request) override {
    if (latencies_.scheduled(request)) latencies_.answered(request, monotonic_ns());
  }

 private:
  static std::uint64_t entry_bytes(const ObjectSizes& sizes) {
    return sizes.object(1, 2 * sizeof(std::uint32_t)) +
           server::kFieldsPerRecord * (sizes.object(2) + sizes.object(0, sizeof(server::Text)));
  }
  static std::uint64_t exchange_bytes(const ObjectSizes& sizes) {
    return sizes.object(0, sizeof(server::Request)) + entry_bytes(sizes);
  }

  ServerWorkload twin_;
  Settings settings_;
  server::Plan plan_;
  bool over_tcp_;
  std::optional<double> rate_;  // Empty for `max`.
  server::Latencies latencies_;
};

}  // namespace

std::unique_ptr<Port> make_server_port(const WorkloadConfig& config) {
  return std::make_unique<ServerPort>(config);
}

}  // namespace tare::java
