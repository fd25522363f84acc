// The marking work that no thread holds: roots yet to scan, and packets of grey entries.
//
// An entry without kScanTag points into an object that may or may not be marked. An entry with
// kScanTag points into a marked object, which is to be scanned from that address on.
//
// Work is counted in units of about a byte scanned.
#pragma once

#include <span>

#include "collectors/heap/packet_stack.h"
#include "collectors/heap/references.h"
#include "runtime/mutators/world.h"

namespace tare::gc {

inline constexpr GreyEntry kScanTag = GreyEntry{1} << 63;

class MarkPool {
 public:
  static constexpr std::size_t kPacketEntries = PacketStack::kPacketEntries;

  // One piece of work: a range of stacks, a range of globals, a number of entries in References'
  // tables, or a number of grey entries.
  struct Share {
    std::size_t first_stack = 0, end_stack = 0;
    std::size_t first_global = 0, end_global = 0;
    std::size_t references = 0;
    std::size_t entries = 0;
  };

  MarkPool(World& world, Space& space, References& references)
      : world_(world), space_(space), references_(references) {}

  World& world() const noexcept { return world_; }
  Space& space() const noexcept { return space_; }
  References& references() const noexcept { return references_; }

  // Offers every root as work, and in a young cycle the remembered set too. Either way that set
  // starts afresh. Called in the pause that starts a cycle.
  void begin() noexcept;
  // Offers the next stage of References, or returns false if marking is complete. The pool must be
  // drained.
  bool begin_next_stage() noexcept;

  // Takes some work, copying any grey entries to `into`. The first success makes the caller a
  // holder until it calls let_go. `holder` says whether it is one already.
  std::optional<Share> take(GreyEntry* into, bool holder) noexcept;
  void give(std::span<const GreyEntry> entries) noexcept;
  void let_go() noexcept;
  // Marks the objects and queues those that need scanning. Overwrites `objects`.
  void shade(std::span<GreyEntry> objects) noexcept;
  // Adds young objects to the remembered set, which makes them roots of the next young cycle.
  void remember(std::span<const GreyEntry> objects) noexcept;
  // Any thread may call it. Otherwise the pool keeps as many packets as it has ever needed at once.
  void free_spare_packets() noexcept;

  void count(std::uint64_t work, std::uint64_t marked_bytes) noexcept {
    work_done_.fetch_add(work, std::memory_order_relaxed);
    marked_bytes_.fetch_add(marked_bytes, std::memory_order_relaxed);
  }
  std::uint64_t work_done() const noexcept { return work_done_.load(std::memory_order_relaxed); }
  std::uint64_t marked_bytes() const noexcept {
    return marked_bytes_.load(std::memory_order_relaxed);
  }

  bool has_work() const noexcept { return state_.load(std::memory_order_relaxed) == kHasWork; }
  // Whether the pool has no work and no marker holds any. Acquires all that the holders did.
  bool drained() const noexcept { return state_.load(std::memory_order_acquire) == kDrained; }
  // Waits until there is work to take or the pool is drained. May return early.
  void await_change() noexcept;

 private:
  enum State : std::uint32_t { kDrained, kAllHeld, kHasWork };

  // Publishes the state, unlocks, and wakes sleepers.
  void unlock(std::unique_lock<BriefMutex>& lock) noexcept;

  World& world_;
  Space& space_;
  References& references_;

  alignas(kCacheLineBytes)
      BriefMutex mutex_;  // Guards the plain fields below, and state_'s writes.
  PacketStack grey_;
  PacketStack remembered_;
  std::size_t stacks_left_ = 0;
  std::size_t globals_left_ = 0;
  std::size_t references_left_ = 0;
  unsigned holders_ = 0;
  bool has_sleepers_ = false;

  alignas(kCacheLineBytes) std::atomic<std::uint32_t> state_{kDrained};
  std::atomic<std::uint64_t> work_done_{0};
  std::atomic<std::uint64_t> marked_bytes_{0};
};

}  // namespace tare::gc
