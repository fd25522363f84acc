// A splay tree of constant size whose nodes carry large payloads, after Octane's benchmark of the
// same name. Each change inserts a random key and removes the one below it, so objects die at every
// age, and old nodes are relinked all the while. Each worker has a tree of its own.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/base/random.h"
#include "tare/workload.h"
#include "workloads/splay/splay_tree.h"
#include "workloads/support/churn.h"
#include "workloads/support/stalls.h"
#include "workloads/support/timed_region.h"

namespace tare {

class SplayWorkload {
 public:
  static constexpr std::uint64_t kChangesPerIteration = 80;

  static WorkloadInfo describe();
  explicit SplayWorkload(const WorkloadConfig& config);
  MemoryNeeds memory_needs() const;

  // What the parameters come to, over all workers. A port does the same work.
  struct Amounts {
    std::uint64_t nodes, spare_payloads, warm_iterations, timed_iterations;
  };
  Amounts amounts() const noexcept {
    return {nodes_, spare_payloads_, warm_iterations_, timed_iterations_};
  }

  template <Tracer T, Collector C>
  void run(const Plugins<T, C>& plugins, Trial& trial) {
    Stalls stalls(trial, stall_options_);
    std::vector<std::uint64_t> checksums(workers_);
    {
      ThreadTask caller(plugins);
      TimedRegion region(stalls, workers_);
      region.run(plugins, caller, [&](std::size_t index, Task<T, C>& task) {
        checksums[index] = work(task, index, stalls.clock(), region);
      });
    }
    add_checks(checksums, trial);
    stalls.report();
  }

 private:
  // What a tree should hold, kept outside the heap.
  struct Ledger {
    std::uint64_t nodes = 0;
    std::uint64_t key_sum = 0;  // The sum of mix(key).

    void add(std::uint64_t key) noexcept {
      ++nodes;
      key_sum += mix(key);
    }
    void remove(std::uint64_t key) noexcept {
      --nodes;
      key_sum -= mix(key);
    }
    bool operator==(const Ledger&) const = default;
  };

  template <Tracer T, Collector C>
  struct Worker {
    std::uint64_t insert_new_key() {
      std::uint64_t key = random.next() >> 1;
      while (tree.contains(key)) key = random.next() >> 1;
      tree.insert(key, splay::make_payload<C>(task, splay::label_of(key)));
      ledger.add(key);
      task.emit(
          events::NodeInserted{.key = key, .nodes = static_cast<std::uint32_t>(ledger.nodes)});
      return key;
    }

    void change() {
      const std::uint64_t key = insert_new_key();
      const splay::Node* below = tree.greatest_below(key);
      const std::uint64_t removed = below != nullptr ? below->key : key;
      if (!tree.remove(removed)) fail("a key has gone from the tree");
      ledger.remove(removed);
      clock.tick();
    }

    void iterate(std::uint64_t iterations) {
      for (std::uint64_t iteration = 0; iteration < iterations; ++iteration) {
        const auto iterating = task.scope("iteration");
        for (std::uint64_t made = 0; made < kChangesPerIteration; ++made) change();
      }
    }

    // Checks the tree, and returns a checksum of its keys from the greatest down.
    std::uint64_t verify() {
      Ledger found;
      std::uint64_t checksum = 0;
      for (std::uint64_t key = UINT64_MAX; splay::Node* node = tree.greatest_below(key);) {
        if (node->key >= key) fail("the tree's keys are out of order");
        key = node->key;
        if (!splay::is_payload<C>(task, task.load(node->payload), splay::label_of(key))) {
          fail("a node's payload has changed");
        }
        found.add(key);
        checksum = fold(checksum, key);
        task.safepoint();
      }
      if (found != ledger) fail("the tree holds other keys than were left in it");
      return checksum;
    }

    Task<T, C>& task;
    StallClock& clock;
    Random random;
    splay::Tree<C> tree{task};
    Ledger ledger{};
  };

  template <Tracer T, Collector C>
  std::uint64_t work(Task<T, C>& task, std::size_t index, StallClock& clock,
                     TimedRegion& region) const {
    Worker<T, C> worker{task, clock, Random(seed_, index)};
    {
      const auto phase = task.scope("set-up");
      while (worker.ledger.nodes < share_of(nodes_, workers_, index)) worker.insert_new_key();
    }
    {
      const auto phase = task.scope("warm-up");
      for (std::uint64_t left = share_of(spare_payloads_, workers_, index); left > 0; --left) {
        splay::make_payload<C>(task, splay::label_of(left));
      }
      worker.iterate(share_of(warm_iterations_, workers_, index));
    }
    {
      const auto phase = task.scope("timed");
      const std::uint64_t iterations = share_of(timed_iterations_, workers_, index);
      const std::uint64_t changes = iterations * kChangesPerIteration;
      region.enter(task.thread());
      clock.tick();
      worker.iterate(iterations);
      region.leave(task.thread(), changes, changes + kEventsPerScope * iterations);
    }
    const auto phase = task.scope("verify");
    return worker.verify();
  }

  [[noreturn]] static void fail(const char* cause);  // Throws CheckFailure.
  void add_checks(const std::vector<std::uint64_t>& checksums, Trial& trial) const;

  std::uint64_t seed_;
  std::size_t workers_;
  StallOptions stall_options_;
  // Over all workers.
  std::uint64_t nodes_ = 0;
  // Payloads that the warm-up makes and drops, to warm a roomier heap without changing the timed
  // work.
  std::uint64_t spare_payloads_ = 0;
  std::uint64_t warm_iterations_ = 0;
  std::uint64_t timed_iterations_ = 0;
};

}  // namespace tare
