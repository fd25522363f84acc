#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "runtime/base/function_ref.h"
#include "runtime/mutators/global_roots.h"
#include "runtime/mutators/pause_record.h"
#include "runtime/mutators/root_stack.h"

namespace tare {

class MutatorThread;

// Everything that a collector has to stop and scan: threads, shadow stacks and globals. It
// outlives the collector and every thread. Pauses are timed here, not by the collector.
class World {
 public:
  RootStacks& stacks() noexcept { return stacks_; }
  GlobalRoots& globals() noexcept { return globals_; }

  // Calls visit(void** slot) for every root, null ones too. The world must be stopped.
  template <class Visit>
  void for_each_root(Visit&& visit) {
    for (std::size_t index = 0; index < stacks_.size(); ++index) {
      stacks_[index].for_each_slot(visit);
    }
    globals_.for_each_slot(visit);
  }

  // Every finished pause, oldest first.
  std::vector<PauseRecord> pauses() const;
  // For a collector that stops threads in its own way, once they run again. Its pauses' figures
  // are labelled `reported`.
  void report_pause(PauseRecord pause);

 private:
  friend class Coordinator;
  friend class MutatorThread;
  friend class Pause;

  // A thread has done what the coordinator asked.
  void acknowledge(TaskId task) noexcept;
  void await_acknowledgements() noexcept;

  std::mutex coordinator_mutex_;  // Held by the Coordinator. Guards threads_ and handshake_.
  std::vector<MutatorThread*> threads_;
  const FunctionRef<void(MutatorThread&)>* handshake_ = nullptr;
  // Twice the number of threads yet to acknowledge, plus 1 if the coordinator is asleep.
  std::atomic<std::uint32_t> awaited_{0};
  std::atomic<TaskId> last_to_acknowledge_{kNoTask};

  mutable std::mutex pauses_mutex_;
  std::vector<PauseRecord> pauses_;

  RootStacks stacks_;
  GlobalRoots globals_;
};

}  // namespace tare
