#include "workloads/packets/tally.h"

#include <fmt/core.h>

#include "tare/workload.h"

namespace tare::packets {

Tally& Tally::operator+=(const Tally& other) noexcept {
  for (const auto& [name, total] : kTotals) this->*total += other.*total;
  return *this;
}

void Tally::require(const Tally& one_pass, std::uint64_t passes, std::string_view phase) const {
  for (const auto& [name, total] : kTotals) {
    const std::uint64_t expected = one_pass.*total * passes;
    if (this->*total == expected) continue;
    throw CheckFailure(fmt::format("packets: {} gave {} = {}, but the traffic has {}", phase, name,
                                   this->*total, expected));
  }
}

}  // namespace tare::packets
