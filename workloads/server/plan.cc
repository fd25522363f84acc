#include "workloads/server/plan.h"

#include <cmath>
#include <string>

#include "runtime/base/clock.h"
#include "runtime/base/random.h"
#include "tare/workload.h"

namespace tare::server {
namespace {

// Numbers of random streams. Those below kFirstKeyStream are the requests'.
constexpr std::uint64_t kFirstKeyStream = std::uint64_t{1} << 32;
constexpr std::uint64_t kArrivalStream = std::uint64_t{2} << 32;

std::uint64_t fold_parts(std::uint64_t checksum, std::uint32_t key, std::uint32_t hit,
                         std::uint64_t first_word) {
  return fold(fold(fold(checksum, key), hit), first_word);
}

}  // namespace

Request Plan::request(std::uint32_t number) const noexcept {
  const std::uint32_t connection = number % connections;
  const std::uint32_t own_slots = (slots - connection + connections - 1) / connections;
  Random random(seed, number);
  const std::uint32_t slot = connection + random.below(own_slots) * connections;
  return {number, slot + random.below(2) * slots};
}

std::uint64_t Plan::first_word(std::uint32_t key) const noexcept {
  return Random(seed, kFirstKeyStream + key).next();
}

std::vector<std::uint64_t> Plan::arrivals_ns(double requests_per_second) const {
  const double mean_gap_ns = kNsPerSecond / requests_per_second;
  Random random(seed, kArrivalStream);
  std::vector<std::uint64_t> arrivals(timed_requests);
  double now_ns = 0;
  for (std::uint64_t& arrival : arrivals) {
    const double uniform = static_cast<double>((random.next() >> 11) + 1) * 0x1p-53;  // In (0, 1].
    now_ns -= std::log(uniform) * mean_gap_ns;
    arrival = static_cast<std::uint64_t>(now_ns);
  }
  return arrivals;
}

void Plan::check(Request request, const Reply& reply) const {
  std::uint64_t expected = first_word(request.key) + request.number;
  std::uint64_t differences = reply.key ^ request.key;
  for (const std::uint64_t word : reply.words) differences |= word ^ expected++;
  if (differences != 0) {
    throw CheckFailure("the value given for key " + std::to_string(request.key) + " is wrong");
  }
}

std::uint64_t Plan::fold_reply(std::uint64_t checksum, const Reply& reply) noexcept {
  return fold_parts(checksum, reply.key, reply.hit, reply.words.front());
}

std::uint64_t Plan::expected_checksum() const {
  std::vector<bool> holds_second_key(slots);
  std::vector<std::uint64_t> checksums(connections);
  for (std::uint32_t number = 0; number < requests(); ++number) {
    const std::uint32_t key = request(number).key;
    const bool hit = holds_second_key[slot_of(key)] == (key >= slots);
    holds_second_key[slot_of(key)] = key >= slots;
    std::uint64_t& checksum = checksums[number % connections];
    checksum = fold_parts(checksum, key, hit ? 1 : 0, first_word(key) + number);
  }
  std::uint64_t sum = 0;
  for (const std::uint64_t checksum : checksums) sum += checksum;
  return sum;
}

}  // namespace tare::server
