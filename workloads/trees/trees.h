// Binary trees: short-lived ones are built, counted and dropped beside a long-lived set. Every
// object is two pointers, so there is as much to mark as a heap of its size can hold.
//
// The work comes in batches of about equal size. Each draws a depth, and makes one tree of the full
// depth, or two of one less, and so on. Each worker has its share of the set and of the batches.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/base/random.h"
#include "tare/workload.h"
#include "workloads/support/churn.h"
#include "workloads/support/timed_region.h"
#include "workloads/trees/tree.h"

namespace tare {

class TreesWorkload {
 public:
  static WorkloadInfo describe();
  explicit TreesWorkload(const WorkloadConfig& config);
  MemoryNeeds memory_needs() const;

  // What the parameters come to, over all workers. A port does the same work.
  struct Amounts {
    std::uint64_t depth, retained, warm_batches, timed_batches;
  };
  Amounts amounts() const noexcept { return {depth_, retained_, warm_batches_, timed_batches_}; }

  template <Tracer T, Collector C>
  void run(const Plugins<T, C>& plugins, Trial& trial) {
    Stalls stalls(trial, stall_options_);
    std::vector<Tally> tallies(workers_);
    {
      ThreadTask caller(plugins);
      TimedRegion region(stalls, workers_);
      region.run(plugins, caller, [&](std::size_t index, Task<T, C>& task) {
        tallies[index] = work(task, index, stalls.clock(), region);
      });
    }
    add_checks(tallies, trial);
    stalls.report();
  }

 private:
  // The short-lived trees, as counted in the heap.
  struct Tally {
    std::uint64_t trees = 0;
    std::uint64_t nodes = 0;
    std::uint64_t checksum = 0;
  };

  static constexpr unsigned kLeastDepth = trees::kCountedPieceDepth;

  template <Tracer T, Collector C>
  Tally work(Task<T, C>& task, std::size_t index, StallClock& clock, TimedRegion& region) const {
    const std::uint64_t slots = share_of(retained_, workers_, index);
    const Root kept(task, make_array<Ptr<trees::Node>>(task, slots));
    {
      const auto phase = task.scope("set-up");
      for (std::uint64_t slot = 0; slot < slots; ++slot) {
        trees::Node* tree = trees::build<C>(task, clock, depth_);
        task.store(kept.get(), (*kept)[slot], tree);
      }
    }
    {
      const auto phase = task.scope("warm-up");
      run_batches(task, clock, Random(seed_, 2 * index), share_of(warm_batches_, workers_, index));
    }
    Tally tally;
    {
      const auto phase = task.scope("timed");
      const std::uint64_t batches = share_of(timed_batches_, workers_, index);
      region.enter(task.thread());
      clock.tick();
      tally = run_batches(task, clock, Random(seed_, 2 * index + 1), batches);
      region.leave(task.thread(), tally.trees, tally.trees + kEventsPerScope * batches);
    }
    const auto phase = task.scope("verify");
    for (std::uint64_t slot = 0; slot < slots; ++slot) {
      require_complete(trees::count<C>(task, clock, task.load((*kept)[slot]), depth_), depth_);
    }
    return tally;
  }

  template <Tracer T, Collector C>
  Tally run_batches(Task<T, C>& task, StallClock& clock, Random random,
                    std::uint64_t batches) const {
    Tally tally;
    for (std::uint64_t batch = 0; batch < batches; ++batch) {
      const auto batching = task.scope("batch");
      const unsigned depth = kLeastDepth + random.below(depth_ - kLeastDepth + 1);
      for (std::uint32_t made = 0; made < 1U << (depth_ - depth); ++made) {
        trees::Node* tree = trees::build<C>(task, clock, depth);
        task.emit(events::TreeBuilt{.depth = static_cast<std::uint8_t>(depth),
                                    .number = static_cast<std::uint32_t>(tally.trees++)});
        const std::uint64_t nodes = trees::count<C>(task, clock, tree, depth);
        require_complete(nodes, depth);
        tally.nodes += nodes;
        tally.checksum = fold(tally.checksum, nodes);
      }
    }
    return tally;
  }

  // Throws CheckFailure.
  static void require_complete(std::uint64_t nodes, unsigned depth);
  void add_checks(const std::vector<Tally>& tallies, Trial& trial) const;
  std::uint64_t tree_bytes() const noexcept {
    return trees::nodes_at(depth_) * sizeof(trees::Node);
  }

  std::uint64_t seed_;
  std::size_t workers_;
  StallOptions stall_options_;
  unsigned depth_;
  // Over all workers.
  std::uint64_t retained_ = 0;
  std::uint64_t warm_batches_ = 0;
  std::uint64_t timed_batches_ = 0;
};

}  // namespace tare
