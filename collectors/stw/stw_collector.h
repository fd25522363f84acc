// Mark and sweep with no barrier: one pause a cycle, in which every CPU marks. The thread that
// needs the memory starts the marking, and wakes helpers only if marking takes longer than waking
// them would. Threads sweep later, as they allocate.
#pragma once

#include "collectors/heap/allocator.h"
#include "collectors/heap/marker.h"
#include "tare/collector.h"

namespace tare {

class StwCollector : public gc::Core {
 public:
  static constexpr std::string_view kSummary =
      "stops the whole program while it finds the live objects, on all CPUs";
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
    // Returns once some thread has finished the marking of a cycle that began after this call.
    void mark_next_cycle();

    StwCollector& collector_;
  };

  StwCollector(World& world, const CollectorConfig& config);
  ~StwCollector() override { stop_threads(); }

 private:
  // Marks, unless a cycle is under way or cycles_begun() has passed `begun`. `self` is null on a
  // thread that is not a mutator.
  void try_to_mark(MutatorThread* self, std::uint64_t begun) noexcept;
  void stop_and_mark(Coordinator& coordinator) noexcept;
  // Marks until the pool is drained, and wakes the helpers if that takes long.
  void lead() noexcept;
  void mark_until_drained(gc::Marker& marker) noexcept;
  void help() noexcept;
  void set_goal(std::uint64_t live_bytes) noexcept;

  gc::Marker leader_;
  std::uint64_t goal_bytes_ = 0;  // Written only in pauses.
};

static_assert(Collector<StwCollector>);

}  // namespace tare
