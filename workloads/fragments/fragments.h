// Fragmentation: the program allocates blocks of one size for a phase, and then shifts to another.
// A few blocks of each phase survive, scattered over all the memory that the phase used. A
// collector that can't move them can't give that memory to the next size, which shows in
// peak_rss_bytes, and as out-of-memory under a tight `heap`.
//
// Each size has an equal part of `live`, as a fixed number of slots in a table. A survivor replaces
// the block in a random slot of its size, so the live bytes never change. Each worker has a table
// of its own.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "runtime/base/random.h"
#include "tare/workload.h"
#include "workloads/support/churn.h"
#include "workloads/support/stalls.h"
#include "workloads/support/timed_region.h"

namespace tare {

class FragmentsWorkload {
 public:
  static WorkloadInfo describe();
  explicit FragmentsWorkload(const WorkloadConfig& config);
  MemoryNeeds memory_needs() const;

  template <Tracer T, Collector C>
  void run(const Plugins<T, C>& plugins, Trial& trial) {
    Stalls stalls(trial, stall_options_);
    std::vector<Worker> workers = make_workers();
    {
      ThreadTask caller(plugins);
      TimedRegion region(stalls, workers.size());
      region.run(plugins, caller, [&](std::size_t index, Task<T, C>& task) {
        work(task, workers[index], stalls.clock(), region);
      });
    }
    add_checks(workers, trial);
    stalls.report();
  }

 private:
  using Block = Array<std::uint64_t>;  // Its words count up from a random stamp.
  using Table = Array<Ptr<Block>>;

  static constexpr std::array<std::uint32_t, 5> kBlockBytes{48, 128, 384, 1024, 3072};
  static constexpr std::uint32_t kBatchBytes = 6144;  // A multiple of every size.

  struct alignas(kCacheLineBytes) Worker {
    Random random;
    std::vector<std::uint64_t> stamps;  // What each slot's block must hold.
    std::size_t size = 0;               // The phase's, as an index of kBlockBytes.
    std::uint64_t blocks = 0;           // Allocated in the timed region.
    std::uint64_t checksum = 0;         // Of the survivors, as read from the heap.
  };

  template <Tracer T, Collector C>
  void work(Task<T, C>& task, Worker& worker, StallClock& clock, TimedRegion& region) const {
    const Root<Table> table(task, make_array<Ptr<Block>>(task, worker.stamps.size()));
    for (std::size_t size = 0; size < kBlockBytes.size(); ++size) {
      for (std::uint64_t slot = first_slots_[size]; slot < first_slots_[size + 1]; ++slot) {
        worker.stamps[slot] = worker.random.next();
        Block* block = make_block<C>(task, size, worker.stamps[slot]);
        task.store(table.get(), (*table)[slot], block);
      }
    }
    for (std::uint64_t made = 0; made < spare_blocks_; ++made) {
      make_block<C>(task, kBlockBytes.size() - 1, made);
    }
    run_batches(task, table, worker, clock, phase_batches_);
    region.enter(task.thread());
    clock.tick();
    worker.blocks = run_batches(task, table, worker, clock, timed_batches_);
    region.leave(task.thread(), worker.blocks, kEventsPerScope * timed_batches_);
    for (std::uint64_t slot = 0; slot < worker.stamps.size(); ++slot) {
      verify(task.load((*table)[slot]), slot, worker);
      task.safepoint();
    }
  }

  // Returns the number of blocks that it allocated.
  template <Tracer T, Collector C>
  [[gnu::noinline]] std::uint64_t run_batches(Task<T, C>& task, const Root<Table>& table,
                                              Worker& worker, StallClock& clock,
                                              std::uint64_t batches) const {
    std::uint64_t blocks = 0;
    for (std::uint64_t batch = 0; batch < batches; ++batch) {
      const auto batching = task.scope("batch");
      if (batch % phase_batches_ == 0) shift_size(worker);
      const std::uint32_t count = kBatchBytes / kBlockBytes[worker.size];
      for (std::uint32_t made = 0; made < count; ++made) {
        const std::uint64_t stamp = worker.random.next();
        Block* block = make_block<C>(task, worker.size, stamp);
        if (worker.random.below(one_in_) != 0) continue;
        const std::uint64_t slot = draw_slot(worker);
        verify(task.load((*table)[slot]), slot, worker);
        task.store(table.get(), (*table)[slot], block);
        worker.stamps[slot] = stamp;
      }
      blocks += count;
      clock.tick();
    }
    return blocks;
  }

  template <Collector C>
  static Block* make_block(Heap<C>& heap, std::size_t size, std::uint64_t stamp) {
    return fill(make_array<std::uint64_t>(heap, words_in(size)), stamp);
  }

  static constexpr std::size_t words_in(std::size_t size) noexcept {
    return (kBlockBytes[size] - sizeof(Block)) / kWordBytes;
  }
  static Block* fill(Block* block, std::uint64_t stamp) noexcept;
  // Throws CheckFailure unless `block` is what was last put in the slot.
  void verify(Block* block, std::uint64_t slot, Worker& worker) const;
  static void shift_size(Worker& worker) noexcept;
  std::uint64_t draw_slot(Worker& worker) const noexcept;
  std::vector<Worker> make_workers() const;
  void add_checks(const std::vector<Worker>& workers, Trial& trial) const;

  std::uint64_t seed_;
  StallOptions stall_options_;
  std::uint32_t one_in_;
  // The rest is for one worker.
  std::array<std::uint64_t, kBlockBytes.size() + 1> first_slots_{};  // Of each size, and the end.
  std::uint64_t live_bytes_ = 0;
  std::uint64_t phase_batches_ = 0;
  // Blocks that the warm-up makes and drops, to warm a roomier heap without changing the timed
  // work.
  std::uint64_t spare_blocks_ = 0;
  std::uint64_t timed_batches_ = 0;
};

}  // namespace tare
