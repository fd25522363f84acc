// A collector for tests. It is as hostile as the contract allows, so that code which passes under
// it also works under users' moving collectors.
//
//  - Each collection moves every object that isn't pinned and poisons the old copy, so a raw
//    address kept across a safepoint reads rubbish. Each object is its own malloc block, which lets
//    AddressSanitizer name the line.
//  - Pointer fields are stored scrambled, so a read that skips load gives a wild address, and a
//    write that skips store or copy is reported by the next load or collection.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "tare/collector.h"

namespace tare {

class MovingCollector {
 public:
  static constexpr std::string_view kSummary =
      "for tests: moves every unpinned object at each collection";
  // It doesn't promise heap_limit. It counts objects' own bytes against the limit, so that a test
  // can run out of memory, but not their headers or their copies.
  static constexpr CollectorPromises kPromises{
      .precise = true, .moving = true, .finalizers = true, .weak_references = true};

  static std::vector<Parameter> parameters();

  class Mutator {
   public:
    Mutator(MovingCollector& collector, MutatorThread& thread)
        : collector_(collector), thread_(thread) {}

    template <const Layout& kLayout>
    void* allocate(std::size_t bytes) {
      return collector_.allocate(thread_, kLayout, bytes);
    }
    void collect() { collector_.collect(thread_); }

    static void* load(void* const* slot) noexcept;
    static void store(void* holder, void** slot, void* value) noexcept;
    static void pin(void* object) noexcept;
    static void unpin(void* object) noexcept;

    void init_weak(void** cell, void* target);
    static void* load_weak(void** cell) noexcept { return load(cell); }
    void add_finalizer(void* object, const Finalizer& finalizer);
    std::optional<Finalization> take_finalization();

   private:
    MovingCollector& collector_;
    MutatorThread& thread_;
  };

  MovingCollector(World& world, const CollectorConfig& config);
  ~MovingCollector();
  MovingCollector(const MovingCollector&) = delete;
  MovingCollector& operator=(const MovingCollector&) = delete;

  HeapUsage usage() const;
  void report(std::vector<Metric>& metrics) const;

 private:
  struct Header;

  void* allocate(MutatorThread& thread, const Layout& layout, std::size_t bytes);
  void collect(MutatorThread& thread);
  void* evacuate(void* object, std::vector<Header*>& unscanned);
  // Returns how many objects it scanned.
  std::uint64_t scan(std::vector<Header*>& unscanned);
  void update_weak_targets();
  void condemn_unreached(std::vector<Header*>& unscanned);
  Header* new_object(const Layout& layout, std::size_t bytes);
  void free_all_but_pinned(Header* objects);

  World& world_;
  const std::uint64_t limit_bytes_;
  const std::uint64_t period_;
  std::atomic<Header*> objects_{nullptr};  // A list through Header::next.
  std::atomic<std::uint64_t> used_bytes_{0};
  std::atomic<std::uint64_t> live_bytes_{0};
  std::atomic<std::int64_t> allocations_until_collection_;
  std::uint64_t moved_objects_ = 0;  // Written only in pauses.

  std::mutex references_mutex_;  // Guards the three below, outside pauses.
  std::vector<void*> weak_cells_;
  std::vector<Finalization> waiting_, due_;
};

}  // namespace tare
