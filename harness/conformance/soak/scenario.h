#pragma once

#include <string>

#include "harness/conformance/soak/supervisor.h"
#include "tare/collector.h"

namespace tare::soak {

// Any this many seeds in a row meet each collector, on fibers and on threads, in each kind of heap.
inline constexpr std::uint64_t kSeedsPerRound = 24;

// What a seed stands for. The seed fixes each task's choices, but not how threads interleave.
struct Scenario {
  enum class Kind : std::uint8_t { kHybrid, kInsertion, kStw };

  // `scale_percent` shortens or lengthens the work.
  explicit Scenario(std::uint64_t number, unsigned scale_percent = 100);

  std::string describe() const;
  // Aborts, saying why, if the collector does wrong.
  void run(Tally& tally) const;

  std::uint64_t seed;
  Kind kind;
  bool on_fibers;
  bool collects_at_safepoints;
  bool uses_references;  // Weak ones, and finalizers.
  bool stepped;  // Tasks begin cycles and mark a little at a time, so a cycle spans many changes.
  std::uint32_t workers;
  std::uint32_t islands;
  std::uint32_t actors_per_island;
  std::uint32_t lives;  // How many tasks in turn play each actor.
  std::uint32_t turns_per_life;
  CollectorConfig config;
};

}  // namespace tare::soak
