// Ways to act at chosen moments of a marking, so that a race happens on every run.
#pragma once

#include "harness/conformance/collectors/objects.h"

namespace tare::conformance::collectors {

// Calls move(0) to move(count - 1), in a random order, spread over one marking: between the steps
// of a collector that has step(), and otherwise while another thread collects. Then overwrites what
// was freed. No cycle comes between `prepare` and that marking.
void during_marking(
    Fixture& fixture, AnyHeap& heap, std::size_t count, FunctionRef<void(std::size_t)> move,
    FunctionRef<void()> prepare = [] {});

enum class Moment : std::uint8_t {
  kAfterFirstPause,   // The world runs again, and the thread that stopped it has done nothing more.
  kEarly,             // Marking has only just begun.
  kBeforeLaterPause,  // Another pause is about to be requested, perhaps to end the marking.
};

// Has another thread run a cycle, and holds that thread at each Moment while this one calls `act`:
// once at each of the first two moments, in that order, and up to kMostLaterPauses times at the
// last. If the collector has no such moment, `act` is called after the cycle. Then overwrites what
// was freed.
inline constexpr std::size_t kMostLaterPauses = 6;
void at_moments_of_marking(Fixture& fixture, AnyHeap& heap, FunctionRef<void(Moment)> act);

// Two arrays that no marker can scan in the same step, because a long list lies between them.
// Either may be scanned first, so the checks move pointers in both directions.
class NearAndFar {
 public:
  NearAndFar(AnyHeap& heap, std::size_t size);

  // Neither is a safepoint. Any task may call them.
  Table* near(AnyHeap& heap) const noexcept;
  Table* far(AnyHeap& heap) const noexcept;
  // An even index moves from the far array to the near one, and an odd index the other way.
  Table* source(AnyHeap& heap, std::size_t index) const noexcept {
    return index % 2 == 0 ? far(heap) : near(heap);
  }
  Table* destination(AnyHeap& heap, std::size_t index) const noexcept {
    return source(heap, index + 1);
  }

  // Puts each canary in its source array. A safepoint.
  void fill(AnyHeap& heap) const;
  void require_all_moved(AnyHeap& heap, std::string_view held) const;

 private:
  std::size_t size_;
  Global<AnyArray> start_;  // The near array, and the list that ends in the far one.
};

}  // namespace tare::conformance::collectors
