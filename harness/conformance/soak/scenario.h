#pragma once

#include <string>

#include "harness/conformance/soak/supervisor.h"
#include "tare/collector.h"

namespace tare::soak {

// Prints what went wrong, and aborts.
[[noreturn]] void fail(const char* what);

// Any run of this many consecutive seeds covers each collector, on fibers and on threads, in each
// kind of heap.
inline constexpr std::uint64_t kSeedsPerRound = 24;

// The configuration that a seed selects. The seed fixes each task's choices, but not how threads
// interleave.
struct Scenario {
  enum class Kind : std::uint8_t { kHybrid, kInsertion, kStw };

  // `scale_percent` shortens or lengthens the work.
  explicit Scenario(std::uint64_t number, unsigned scale_percent = 100);

  std::string describe() const;
  // Aborts, saying why, if the collector makes a mistake.
  void run(Tally& tally) const;

  std::uint64_t seed;
  Kind kind;
  bool on_fibers;
  bool collects_at_safepoints;
  bool uses_references;  // Weak references and finalizers.
  bool stepped;  // Tasks begin cycles and mark a little at a time, so a cycle spans many changes.
  std::uint32_t workers;
  std::uint32_t graphs;
  std::uint32_t mutators_per_graph;
  std::uint32_t lives;  // How many tasks run, one after another, as each mutator.
  std::uint32_t turns_per_life;
  CollectorConfig config;
};

}  // namespace tare::soak
