// How an event in LTTng's per-CPU buffers gets its task without carrying it.
//
// Each buffer has a word, its Claim, that holds a task and a number. A thread that finds another
// task there stores its own with the next number, and then writes a `claim` record with that number
// and the task that it displaced. So the task of claim n is given by record n + 1, or by the word
// for the last claim, and both of those outlive the events of claim n.
//
// A thread can be preempted at any point, so that its record or its event comes after other
// threads' claims. A late record is known by its number, and is passed over. A late event is known
// to its writer, who finds the word changed afterwards and adds a `stray` record with the event's
// time and task. If the word did not change, no higher number was taken before the event was
// written. So an event that isn't a stray belongs to the highest claim recorded before it, and the
// highest of those overwritten is the highest number that is missing.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "runtime/base/task_id.h"

namespace tare::lttng {

struct alignas(std::uint64_t) Claim {
  std::uint32_t number = 0;  // It may wrap.
  TaskId task = kNoTask;

  bool operator==(const Claim&) const = default;
};

// For the surviving end of one buffer, from which nothing may have been dropped.
class Attribution {
 public:
  explicit Attribution(Claim last);

  // First, all of the buffer's claims and strays, in any order.
  void add_claim(std::uint32_t number, TaskId previous_task);
  void add_stray(std::uint64_t ticks, TaskId task);

  // Then its claims and events, in the buffer's order.
  void start_replay();
  void pass_claim(std::uint32_t number);
  TaskId task_of_event(std::uint64_t ticks) const;

 private:
  std::unordered_map<std::uint32_t, TaskId> tasks_;  // By the number of the claim.
  std::unordered_map<std::uint64_t, TaskId> strays_;
  Claim current_;
};

}  // namespace tare::lttng
