// A collector to put bugs in. It has `concurrent`'s algorithm, but one big lock and no thread of
// its own. Without a flaw it keeps every promise but `moving`. It poisons nothing, so a check has
// to find a lost object as it would under any collector.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "harness/conformance/mutants/collectors/block_heap.h"
#include "tare/collector.h"

namespace tare::conformance::collectors {

class IncrementalCollector {
 public:
  static constexpr std::string_view kSummary = "marks and sweeps a little at each allocation";
  static constexpr CollectorPromises kPromises{.precise = true,
                                               .concurrent = true,
                                               .interior_pointers = true,
                                               .finalizers = true,
                                               .weak_references = true,
                                               .heap_limit = true,
                                               .heap_goal = true,
                                               .short_pauses = true};

  class Mutator {
   public:
    Mutator(IncrementalCollector& collector, MutatorThread& thread);
    ~Mutator();

    template <const Layout& kLayout>
    void* allocate(std::size_t bytes) {
      return gc_.allocate(*this, kLayout, bytes);
    }
    void collect() { gc_.collect(*this); }

    void store(void* holder, void** slot, void* value) noexcept;
    void* load_root(void* const* slot) noexcept;
    void store_root(void** slot, void* value) noexcept;
    void enter_task(RootStack& stack) noexcept;
    void leave_task(RootStack& stack) noexcept;

    void* start_of(void* address) noexcept;
    void init_weak(void** cell, void* target);
    void* load_weak(void** cell) noexcept { return load_root(cell); }
    void add_finalizer(void* object, const Finalizer& finalizer);
    std::optional<Finalization> take_finalization();

   private:
    friend IncrementalCollector;

    // These two need the lock.
    void buffer(void* object);
    void flush();

    IncrementalCollector& gc_;
    MutatorThread& thread_;
    RootStack* grey_stack_ = nullptr;  // The running task's, until it is scanned.
    std::vector<void*> buffered_;
    std::size_t unpaid_bytes_ = 0;
  };

  IncrementalCollector(World& world, const CollectorConfig& config);

  HeapUsage usage() const;
  bool step(Mutator& mutator);

 private:
  enum class Phase : std::uint8_t { kIdle, kMarking, kSweeping };
  struct Piece {
    BlockHeap::Object object;
    std::size_t from_byte;
  };

  // No thread passes a safepoint while it holds the lock.
  std::unique_lock<std::mutex> lock() const;
  bool marking() const { return phase_ == Phase::kMarking; }

  // incremental.cc. These are safepoints.
  void* allocate(Mutator& self, const Layout& layout, std::size_t bytes);
  void pace(Mutator& self, std::size_t bytes);
  void collect(Mutator& self);
  void advance(Mutator& self, std::uint64_t work);
  void begin_marking(Mutator& self);
  void try_to_end_marking(Mutator& self);
  void plan_next_cycle();

  // incremental_marking.cc. These need the lock. Work is counted in bytes scanned.
  bool has_work() const;
  void mark(std::uint64_t work);
  void shade(const void* address);
  bool is_white(const void* address);
  std::uint64_t scan_piece();
  std::uint32_t stack_epoch() const;
  void scan_stack(RootStack& stack);
  void scan_unclaimed_stack(RootStack& stack);
  void condemn_unreached();
  void clear_weak_references();
  void settle_references();

  World& world_;
  const CollectorConfig config_;
  mutable std::mutex mutex_;  // Guards all below that isn't atomic.
  mutable std::atomic<int> waiting_for_lock_{0};
  std::atomic<Phase> phase_{Phase::kIdle};  // Enters and leaves kMarking only in a pause.
  std::atomic<std::uint32_t> cycle_{0};

  BlockHeap heap_;
  std::vector<Piece> grey_;
  std::size_t unscanned_globals_ = 0;
  std::size_t unscanned_stacks_ = 0;
  std::vector<void**> weak_cells_;
  std::vector<Finalization> waiting_, due_;

  HeapUsage usage_;
  std::uint64_t used_at_start_ = 0;
  std::uint64_t marked_bytes_ = 0;
  std::atomic<std::uint64_t> trigger_bytes_{0};
  std::atomic<std::uint64_t> runway_bytes_{1};  // What may be allocated during a marking.
};

}  // namespace tare::conformance::collectors
