// Many fibers parse source into syntax trees and keep them in a table, after Go's benchmark of the
// same name.
//
// Round 0 fills every slot. Each later round replaces the trees in the even slots, and so allocates
// half of the live size; the odd slots stay old. Slots 2p and 2p + 1 belong to fiber p modulo the
// number of fibers, so what the table ends up holding doesn't depend on the schedule.
#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "tare/workload.h"
#include "workloads/fibers/runner.h"
#include "workloads/fibers/wait_group.h"
#include "workloads/garbage/digest.h"
#include "workloads/garbage/parser.h"
#include "workloads/garbage/source.h"
#include "workloads/support/churn.h"
#include "workloads/support/stalls.h"

namespace tare {

class GarbageWorkload {
 public:
  static WorkloadInfo describe();
  explicit GarbageWorkload(const WorkloadConfig& config);
  MemoryNeeds memory_needs() const;

  template <Tracer T, Collector C>
  void run(const Plugins<T, C>& plugins, Trial& trial) {
    Shared shared{.stalls{trial, stall_options_}};
    runner_.run(plugins, shared.stalls, [&](fibers::Fiber<T, C>& self) {
      shared.table.emplace(self, make_array<Ptr<garbage::Node>>(self, slots_));
      {
        const auto phase = self.scope("set-up");
        run_rounds(self, shared, 0, 1);
      }
      {
        const auto phase = self.scope("warm-up");
        for (std::uint64_t done = 0; done < warm_ups_; ++done)
          run_rounds(self, shared, 1, kFirstTimedRound);
      }
      time_rounds(self, shared);
      const auto phase = self.scope("verify");
      verify(self, *shared.table, trial);
    });
    shared.stalls.report();
  }

 private:
  using Table = Global<garbage::Nodes>;

  struct Shared {
    Stalls stalls;
    std::optional<Table> table{};
    fibers::WaitGroup parsers{};
    fibers::WaitGroup spinners{};
    std::atomic<bool> timed_rounds_done{false};
  };

  struct Totals {
    std::uint64_t checksum = 0;
    std::uint64_t objects = 0;
    std::uint64_t bytes = 0;
  };

  // The rounds between round 0 and this one are the warm-up, which grows the heap to its working
  // size. With a roomier heap they are repeated, so that the timed rounds do the same work.
  static constexpr std::uint64_t kFirstTimedRound = 3;
  static constexpr unsigned kSpinPiecesPerTurn = 64;

  // A microsecond or two of arithmetic.
  static std::uint64_t spin_a_piece(std::uint64_t state) noexcept;

  // Numbers every tree of the run. The low 32 bits are the tree's stamp.
  std::uint64_t serial(std::uint64_t round, std::uint32_t slot) const noexcept {
    return round * slots_ + slot;
  }
  std::uint64_t last_serial(std::uint32_t slot) const noexcept {
    return serial(slot % 2 == 0 ? kFirstTimedRound + timed_rounds_ - 1 : 0, slot);
  }
  const garbage::Source& source_of(std::uint64_t serial) const noexcept;
  // Throws CheckFailure unless `digest` is what the slot should end with.
  void check_slot(std::uint32_t slot, std::uint64_t digest, Totals& totals) const;
  std::uint64_t timed_allocations() const noexcept;

  template <class Self>
  void time_rounds(Self& self, Shared& shared) const {
    const auto phase = self.scope("timed");
    {
      const BlockingRegion starting(self.thread());
      shared.stalls.start_timing();
    }
    shared.spinners.add(spinners_);
    for (std::uint32_t index = 0; index < spinners_; ++index) {
      self.spawn([&shared](Self& spinner) {
        spin(spinner, shared);
        shared.spinners.done(spinner);
      });
    }
    run_rounds(self, shared, kFirstTimedRound, kFirstTimedRound + timed_rounds_);
    shared.timed_rounds_done.store(true, std::memory_order_relaxed);
    shared.spinners.wait(self);
    const BlockingRegion stopping(self.thread());
    const std::uint64_t trees = timed_rounds_ * (slots_ / 2);
    shared.stalls.stop_timing(trees, trees + kEventsPerScope * (fibers_ + spinners_));
  }

  template <class Self>
  static void spin(Self& self, Shared& shared) {
    const auto spinning = self.scope("spin");
    std::uint64_t state = 1;
    do {
      for (unsigned piece = 0; piece < kSpinPiecesPerTurn; ++piece) {
        state = spin_a_piece(state);
        self.safepoint();
        shared.stalls.clock().tick();
      }
      self.yield();
    } while (!shared.timed_rounds_done.load(std::memory_order_relaxed));
  }

  template <class Self>
  void run_rounds(Self& self, Shared& shared, std::uint64_t first, std::uint64_t last) const {
    shared.parsers.add(fibers_);
    for (std::uint32_t index = 0; index < fibers_; ++index) {
      self.spawn([this, &shared, first, last, index](Self& parser) {
        parse_share(parser, shared, first, last, index);
        shared.parsers.done(parser);
      });
    }
    shared.parsers.wait(self);
  }

  template <class Self>
  void parse_share(Self& self, Shared& shared, std::uint64_t first, std::uint64_t last,
                   std::uint32_t index) const {
    const auto parsing = self.scope("parse");
    shared.stalls.clock().tick();
    for (std::uint64_t round = first; round < last; ++round) {
      for (std::uint32_t slot = 2 * index; slot < slots_; slot += 2 * fibers_) {
        store_tree(self, shared, round, slot);
        if (round == 0) store_tree(self, shared, round, slot + 1);
      }
    }
  }

  template <class Self>
  void store_tree(Self& self, Shared& shared, std::uint64_t round, std::uint32_t slot) const {
    const std::uint64_t number = serial(round, slot);
    const garbage::Source& source = source_of(number);
    garbage::Node* tree =
        garbage::Parser(self, shared.stalls, source.text, static_cast<std::uint32_t>(number))
            .file();
    garbage::Nodes& trees = *shared.table->get(self);
    self.store(&trees, trees[slot], tree);
    self.emit(events::TreeStored{.nodes = source.nodes, .slot = slot});
  }

  template <Collector C>
  void verify(Heap<C>& heap, const Table& table, Trial& trial) const {
    Totals totals;
    for (std::uint32_t slot = 0; slot < slots_; ++slot) {
      heap.safepoint();
      garbage::Node* tree = heap.load((*table.get(heap))[slot]);
      const auto stamp = static_cast<std::uint32_t>(last_serial(slot));
      check_slot(slot, garbage::digest_tree(heap, tree, stamp), totals);
    }
    trial.add_check("checksum", totals.checksum);
    trial.add_check("allocations", timed_allocations());
    trial.add_check("retained_objects", totals.objects);
    trial.add_check("retained_bytes", totals.bytes);
  }

  std::uint64_t seed_;
  fibers::Runner runner_;
  StallOptions stall_options_;
  std::uint32_t fibers_;
  std::uint32_t spinners_;
  std::vector<garbage::Source> sources_;
  std::uint64_t mean_tree_bytes_ = 0;
  std::uint32_t slots_ = 0;  // Even.
  std::uint64_t warm_ups_ = 0;
  std::uint64_t timed_rounds_ = 0;
};

}  // namespace tare
