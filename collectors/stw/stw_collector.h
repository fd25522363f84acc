// Mark and sweep with no barrier: one pause a cycle, in which every CPU marks. The thread that
// needs the memory leads, and wakes helpers only if the marking outlasts their waking. Sweeping
// is left to the threads that allocate afterwards.
#pragma once

#include "collectors/heap/allocator.h"
#include "collectors/heap/marker.h"
#include "tare/collector.h"

namespace tare {

class StwCollector : public gc::Core {
 public:
  static constexpr std::string_view kSummary =
      "marks in parallel while the world is stopped, and sweeps lazily";
  static constexpr std::array kTraits{Trait::kSimulatesOnOneThread};

  class Mutator final : public gc::Allocator {
   public:
    Mutator(StwCollector& collector, MutatorThread& thread)
        : Allocator(collector, thread), collector_(collector) {}

    void collect() override;
    static void* load_weak(void** cell) noexcept { return *cell; }
    std::optional<Finalization> take_finalization() noexcept {
      return collector_.references_.take_due();
    }

   private:
    void pace(std::size_t bytes) override;
    bool finish_marking_for_room(std::size_t /*bytes*/) override { return false; }
    // Returns once this thread or another has marked for the cycle after those begun so far.
    void mark_next_cycle();

    StwCollector& collector_;
  };

  StwCollector(World& world, const CollectorConfig& config);
  ~StwCollector() override { stop_threads(); }

 private:
  // Marks, unless a cycle is under way or has begun after the first `begun`. `self` is null on a
  // thread that is no mutator.
  void try_to_mark(MutatorThread* self, std::uint64_t begun) noexcept;
  void stop_and_mark(Coordinator& coordinator) noexcept;
  // Leads the marking of whatever the pool holds.
  void lead() noexcept;
  void mark_until_drained(gc::Marker& marker) noexcept;
  void help() noexcept;
  void set_goal(std::uint64_t live_bytes) noexcept;

  gc::Marker leader_;
  std::uint64_t goal_bytes_ = 0;  // Written only in pauses.
};

static_assert(Collector<StwCollector>);

}  // namespace tare
