// A moving collector to put bugs in. Each object is a block from malloc. A young one that survives
// a collection is copied, unless it is pinned, and is old from then on; old ones are marked in
// place.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "tare/collector.h"

namespace tare::conformance::collectors {

class TwoGenerationCollector {
  struct Header;
  struct Log {
    std::vector<Header*> young;
    std::vector<Header*> remembered;  // Old objects that may point to young ones.
  };

 public:
  static constexpr std::string_view kSummary = "copies young objects, and marks old ones";
  static constexpr CollectorPromises kPromises{.precise = true, .moving = true};

  class Mutator {
   public:
    Mutator(TwoGenerationCollector& collector, MutatorThread& thread);
    ~Mutator();

    template <const Layout& kLayout>
    void* allocate(std::size_t bytes) {
      return allocate(kLayout, bytes);
    }
    void collect();
    void store(void* holder, void** slot, void* value) noexcept;
    void copy(void* holder, void** to, void* const* from, std::size_t count) noexcept;
    void pin(void* object) noexcept;
    void unpin(void* object) noexcept;

   private:
    void* allocate(const Layout& layout, std::size_t bytes);

    TwoGenerationCollector& gc_;
    MutatorThread& thread_;
    Log log_;
    const std::uint32_t id_ = ++gc_.mutators_;
  };

  TwoGenerationCollector(World& world, const CollectorConfig& /*config*/) : world_(world) {}
  ~TwoGenerationCollector();

  HeapUsage usage() const;

 private:
  void collect(MutatorThread& self, bool full);
  // The rest run in a pause.
  void gather_logs(Coordinator& coordinator, const MutatorThread& self);
  void trace_roots(Coordinator& coordinator);
  void trace(void** slot);
  void scan(Header& header);
  void drain();
  void keep_cycles();
  void sweep();

  World& world_;
  std::mutex mutex_;  // Guards these two outside pauses.
  Log log_;           // The log of threads that have exited and, in a pause, of all threads.
  std::vector<void*> ever_pinned_;
  std::vector<Header*> old_, unscanned_;
  bool full_ = false;
  // Only flaws use these three.
  std::atomic<std::uint32_t> mutators_{0};
  std::uint16_t full_epoch_ = 0;
  std::uint8_t minor_epoch_ = 0;
  std::atomic<std::uint64_t> young_bytes_{0}, old_bytes_{0}, live_bytes_{0};
};

}  // namespace tare::conformance::collectors
