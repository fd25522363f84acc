// Who asks what, and when, in `server`.
//
// Each connection has a client fiber and a handler fiber, and carries one request at a time.
// Requests are numbered through the warm-up and then the timed region, and request n goes over
// connection n modulo the number of connections. Cache slot s belongs to connection s modulo the
// same, so whether a request hits does not depend on the schedule.
//
// Two keys, s and s + slots, compete for slot s. The first starts there, and half of the requests
// miss.
#pragma once

#include <cstdint>
#include <vector>

#include "workloads/server/records.h"

namespace tare::server {

struct Plan {
  std::uint64_t seed = 0;
  std::uint32_t connections = 0;
  std::uint32_t slots = 0;  // At least one for each connection.
  std::uint32_t warm_up_requests = 0;
  std::uint32_t timed_requests = 0;

  std::uint32_t requests() const noexcept { return warm_up_requests + timed_requests; }
  std::uint32_t slot_of(std::uint32_t key) const noexcept {
    return key < slots ? key : key - slots;
  }
  Request request(std::uint32_t number) const noexcept;
  // The words of the entry for `key` count up from this.
  std::uint64_t first_word(std::uint32_t key) const noexcept;

  // When each timed request is due, in nanoseconds from the start: a Poisson process.
  std::vector<std::uint64_t> arrivals_ns(double requests_per_second) const;

  // Throws CheckFailure unless the words are the entry's, each plus the request's number.
  void check(Request request, const Reply& reply) const;
  // A connection's checksum, after one more reply.
  static std::uint64_t fold_reply(std::uint64_t checksum, const Reply& reply) noexcept;
  // The sum of the connections' checksums. Computed with no fibers and no heap.
  std::uint64_t expected_checksum() const;
};

}  // namespace tare::server
