#include "collectors/heap/core.h"

#include <limits>

#include "collectors/heap/allocator.h"
#include "collectors/heap/machine.h"
#include "collectors/heap/verifier.h"

namespace tare::gc {
namespace {

// This priority registers the fork handlers before the program's, which therefore run while the
// world is running, and may take a lock that a mutator holds. It registers them after the tracer's,
// whose locks a running mutator may need.
[[gnu::constructor(102)]] void watch_forks() noexcept { ForkRegistration::install_handlers(); }

}  // namespace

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
      space_(most_heap_bytes(config), verify_ != Verify::kOff, ledger_),
      references_(space_),
      pool_(world, space_, references_),
      scavenger_(pool_, config.idle_ns) {}

void Core::start_threads(unsigned markers, std::function<void()> mark,
                         std::function<void()> begin_cycle) {
  try {
    markers_.start(markers, std::move(mark));
    scavenger_.start(std::move(begin_cycle));
    fork_registration_.emplace(world_, static_cast<ForkObserver&>(*this));
  } catch (...) {
    stop_threads();
    throw;
  }
}

void Core::stop_threads() noexcept {
  fork_registration_.reset();
  // If the program called exit(), this thread is still attached, and the helpers may be waiting for
  // its safepoint.
  ForkRegistration::wait_as_blocked(world_, [this] {
    scavenger_.thread().stop();
    markers_.stop();
  });
}

// Only the helpers need holding: at a safepoint, a mutator has no collector lock and no marking
// work.
void Core::before_fork(std::span<MutatorThread* const> threads) noexcept {
  markers_.hold();
  scavenger_.thread().hold();
  unpublished_at_fork_.clear();
  for (const MutatorThread* thread : threads) {
    const Allocator* allocator = Allocator::of(*thread);
    if (allocator == nullptr || allocator->unpublished_pages().count == 0) continue;
    unpublished_at_fork_.push_back(allocator->unpublished_pages());
  }
}

void Core::after_fork_in_parent() noexcept {
  markers_.release();
  scavenger_.thread().release();
}

// The next sweep finds the spans that were held by threads which the child lacks.
void Core::after_fork_in_child() noexcept {
  for (const PageRun pages : unpublished_at_fork_) space_.give_back_pages(pages);
  markers_.forget();
  scavenger_.thread().forget();
  ledger_.start_timing();  // A child's CPU time starts at zero.
}

void Core::resume_in_child() noexcept {
  markers_.restart();
  scavenger_.thread().restart();
}

// Roots count as live data, since a cycle has to scan them too. A small heap counts as 4 MiB.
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
