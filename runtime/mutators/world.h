#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/base/function_ref.h"
#include "runtime/mutators/global_roots.h"
#include "runtime/mutators/pause_record.h"
#include "runtime/mutators/root_stack.h"

namespace tare {

class ForkObserver;
class MutatorThread;

// Which pauses a World remembers. With kAll, the record grows for as long as the program runs.
enum class PauseHistory : std::uint8_t { kRecent, kAll };

// Everything that a collector has to stop and scan: threads, shadow stacks and globals. It
// outlives the collector and every thread. Pauses are timed here, not by the collector.
class World {
 public:
  static constexpr std::size_t kRecentPauses = 256;

  World() = default;
  explicit World(PauseHistory history) : history_(history) {}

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

  // The last kRecentPauses finished pauses, or all with PauseHistory::kAll. The oldest is first.
  std::vector<PauseRecord> pauses() const;
  // How many pauses have finished, including those no longer remembered.
  std::uint64_t pause_count() const;
  // Records a pause of a collector that stops threads in its own way. Call it once they run again.
  // The figures of such pauses are labelled `reported`.
  void report_pause(PauseRecord pause);

  // How many attached threads are not blocked, or expect to run soon. It never waits, so it has no
  // answer during a pause.
  std::optional<std::size_t> running_threads() noexcept;

  // Whether, since the last call, any thread has attached, detached, blocked, woken or answered
  // Coordinator::request_safepoints.
  bool take_activity() noexcept { return active_.exchange(false, std::memory_order_relaxed); }

 private:
  friend class Coordinator;
  friend class ForkRegistration;
  friend class MutatorThread;
  friend class Pause;

  // A thread has done what the coordinator asked.
  void acknowledge(TaskId task) noexcept;
  void await_acknowledgements() noexcept;
  // Needs pauses_mutex_.
  void add_pause(const PauseRecord& pause);
  // Called by a running thread. It seldom writes, so that threads don't fight over the cache line.
  void note_activity() noexcept {
    if (!active_.load(std::memory_order_relaxed)) note_first_activity();
  }
  void note_first_activity() noexcept;

  std::mutex coordinator_mutex_;  // Held by the Coordinator. Guards threads_ and handshake_.
  std::vector<MutatorThread*> threads_;
  const FunctionRef<void(MutatorThread&)>* handshake_ = nullptr;
  // Twice the number of threads yet to acknowledge, plus 1 if the coordinator is asleep.
  std::atomic<std::uint32_t> awaited_{0};
  std::atomic<TaskId> last_to_acknowledge_{kNoTask};

  std::atomic<bool> active_{false};
  std::atomic<ForkObserver*> to_resume_{nullptr};  // In a forked child, until its first activity.

  const PauseHistory history_ = PauseHistory::kRecent;
  mutable std::mutex pauses_mutex_;  // Guards the two below.
  std::deque<PauseRecord> pauses_;
  std::uint64_t pause_count_ = 0;

  RootStacks stacks_;
  GlobalRoots globals_;
};

}  // namespace tare
