#include "collectors/heap/core.h"

#include <limits>

#include "collectors/heap/verifier.h"

namespace tare::gc {

std::vector<Parameter> Core::parameters() {
  return {{.name = "verify",
           .help = "on: check each marking with the world stopped, and poison freed memory; "
                   "safepoints: also collect at every safepoint",
           .value = "off"}};
}

Core::Core(World& world, const CollectorConfig& config)
    : world_(world),
      headroom_percent_(config.headroom_percent),
      has_limit_(config.heap_limit_bytes != 0),
      verify_(config.settings.has("verify") ? static_cast<Verify>(config.settings.choice(
                                                  "verify", {"off", "on", "safepoints"}))
                                            : Verify::kOff),
      space_(config.heap_limit_bytes, verify_ != Verify::kOff, ledger_),
      references_(space_),
      pool_(world, space_, references_),
      scavenger_(space_) {}

// Roots count as live, since they cost a cycle as objects do, and a small heap counts as 4 MiB.
std::uint64_t Core::headroom_bytes(std::uint64_t live_bytes) const noexcept {
  if (has_limit_) return std::numeric_limits<std::uint64_t>::max() / 2;
  constexpr std::uint64_t kLeastBytes = 4 << 20;
  const std::uint64_t root_bytes =
      world_.stacks().size() * sizeof(RootStack) + world_.globals().size() * kWordBytes;
  return std::max(live_bytes + root_bytes, kLeastBytes) / 100 * std::max(headroom_percent_, 1U);
}

void Core::verify() noexcept {
  if (verify_ != Verify::kOff) verify_marks(world_, space_, references_);
}

}  // namespace tare::gc
