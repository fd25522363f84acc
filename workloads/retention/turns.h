// The order in which the retention workload's threads emit.
//
// They take turns, so that the events have one known order, which is the same for every tracer and
// on every run. In each round every thread emits its share, in a seeded order.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "runtime/base/function_ref.h"
#include "runtime/mutators/mutator_thread.h"

namespace tare::retention {

struct Turn {
  std::uint32_t thread = 0;
  std::uint32_t first_event = 0;
  std::uint32_t end_event = 0;
};

// Thread 0 emits `skew_percent` of the events, or an equal share if that is more. The others share
// the rest equally. No turn is empty.
std::vector<Turn> plan_turns(std::uint32_t events, std::uint32_t threads, double skew_percent,
                             std::uint64_t seed);

class TurnTaking {
 public:
  TurnTaking(const std::vector<Turn>& turns, std::size_t threads);

  // Every thread calls this once. It returns after the last turn of all, so that threads which have
  // finished stay idle, with whatever they hold of the trace, and don't exit.
  void take_turns(std::uint32_t index, MutatorThread& thread, FunctionRef<void(const Turn&)> emit);

 private:
  void hand_over(std::uint32_t turn);

  const std::vector<Turn>& turns_;
  // For each thread, one more than the last turn handed to it.
  std::vector<std::atomic<std::uint32_t>> handed_;
};

}  // namespace tare::retention
