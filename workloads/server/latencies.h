#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tare/workload.h"
#include "workloads/server/plan.h"
#include "workloads/support/delay_log.h"

namespace tare::server {

// When the timed requests are due, and how long after that each was answered. A request that is
// sent late, because its connection or the whole server was held up, is charged for the wait.
class Latencies {
 public:
  // With no rate the loop is closed: requests have no schedule, and no latency is recorded.
  Latencies(const Plan& plan, std::optional<double> requests_per_second);

  // The schedule begins a little later, so that every client can be waiting for its first request.
  void start(std::uint64_t now_ns) noexcept;
  void stop(std::uint64_t now_ns) noexcept { stop_ns_ = now_ns; }

  // These take a request's number, and only one fiber asks about each.
  bool scheduled(std::uint32_t number) const noexcept { return rate_ && number >= first_; }
  std::uint64_t due_ns(std::uint32_t number) const noexcept {
    return start_ns_ + times_ns_[number - first_];
  }
  void answered(std::uint32_t number, std::uint64_t now_ns) noexcept {
    times_ns_[number - first_] = now_ns - due_ns(number);
  }

  // Call these once every request is answered, and in this order.
  // The slowest hundredth of the requests; none without a rate.
  std::vector<LateRequest> slowest(const Plan& plan) const;
  void report(Trial& trial);

 private:
  std::optional<double> rate_;
  std::uint32_t first_;
  std::uint32_t count_;
  std::uint64_t lead_ns_ = 0;
  std::uint64_t schedule_ns_ = 0;  // Until the last arrival.
  std::uint64_t start_ns_ = 0;
  std::uint64_t stop_ns_ = 0;
  // A request's arrival time, replaced by its latency once it is answered.
  std::vector<std::uint64_t> times_ns_;
};

}  // namespace tare::server
